package shop;

import static checks.Expect.equal;
import static checks.Expect.fails;

import checks.Declarations;
import idmint.IdmintException.Status;
import idmint.Pool;
import idmint.Postgres;
import idmint.Store;
import jakarta.persistence.EntityManager;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.support.TransactionTemplate;

/** One instance of an application. It saves 100 purchases, once the test has told it to go on. */
@SpringBootApplication(proxyBeanMethods = false)
public class Shop {
    public static void main(String[] arguments) throws Exception {
        try (ConfigurableApplicationContext context = SpringApplication.run(Shop.class, arguments)) {
            System.out.println("started");
            System.in.read();
            sell(context.getBean(Purchases.class), context.getBean(EntityManager.class),
                    context.getBean(TransactionTemplate.class));
            try (Connection connection = context.getBean(DataSource.class).getConnection()) {
                drawThrough(connection);
            }
            if (context.getEnvironment().getProperty("declarations") != null) {
                String[] words = context.getEnvironment().getProperty("declarations").split(" ");
                Declarations.check(words[0], words[1], words[2]);
            }
            // Its module, too, comes out of the jar within the jar.
            try (Store store = new Store(context.getEnvironment().getProperty("store"))) {
                Pool.Status status = store.openPool("codes").status();
                equal("ORD-{yyyy}-###", status.format());
            }
        }
    }

    private static void sell(Purchases purchases, EntityManager entities, TransactionTemplate transactions) {
        Note note = new Note();
        transactions.executeWithoutResult(transaction -> entities.persist(note));
        equal(8, note.id.version());
        Purchase failed = new Purchase();
        transactions.executeWithoutResult(transaction -> {
            failed.customer = entities.getReference(Customer.class, 7);
            purchases.saveAndFlush(failed);
            equal(true, failed.number >= 1000 && failed.orderCode != null);
            transaction.setRollbackOnly();
        });
        // Or a retry would keep a code that is free again.
        equal(true, failed.number == 0 && failed.orderCode == null);
        equal(false, purchases.existsById(failed.id));
        for (int batch = 0; batch < 5; batch++) {
            transactions.executeWithoutResult(transaction -> {
                List<Purchase> some = Stream.generate(Purchase::new).limit(20).toList();
                some.forEach(purchase -> purchase.customer = entities.getReference(Customer.class, 7));
                purchases.saveAll(some);
            });
        }
        transactions.executeWithoutResult(transaction -> entities.persist(new Customer()));
        fails(RuntimeException.class, "scope", () -> purchases.save(new Purchase()));
    }

    private static void drawThrough(Connection connection) throws SQLException {
        String scope = "it's ? é " + ProcessHandle.current().pid();
        LocalDate day = LocalDate.of(2031, 1, 1);
        equal(3, Postgres.drawCodes(connection, "codes", 3, scope, day).size());
        equal(true, Postgres.drawCode(connection, "codes", scope, day).matches("ORD-2031-\\d{3}"));
        fails(Status.EXHAUSTED, "codes", () -> Postgres.drawCodes(connection, "codes", 997, scope, day));
        fails(Status.NOT_FOUND, "absent", () -> Postgres.draw(connection, "absent"));
        fails(Status.INVALID, "", () -> Postgres.drawCode(connection, "purchases"));
        connection.setAutoCommit(false);
        connection.setReadOnly(true);
        fails(SQLException.class, "read-only", () -> Postgres.draw(connection, "purchases"));
        connection.rollback();
    }
}
