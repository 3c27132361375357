package checks;

import static checks.Expect.equal;
import static checks.Expect.fails;

import idmint.hibernate.Drawn;
import idmint.hibernate.GeneratedId;
import idmint.hibernate.PoolIntegrator;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.hibernate.SessionFactory;
import org.hibernate.annotations.TenantId;
import org.hibernate.cfg.Configuration;

/** One table's entity in several releases of an application, under Hibernate alone. */
public final class Declarations {
    @Entity(name = "Ticket")
    static class First {
        @Id @GeneratedId String id;
        @Drawn(pool = "tickets", min = 3, max = 4, scope = "tenant") int number;
        @TenantId String tenant;
    }

    @Entity(name = "Ticket")
    static class Wider {
        @Id @GeneratedId String id;
        @Drawn(pool = "tickets", min = 2, max = 5, scope = "tenant") int number;
        @TenantId String tenant;
    }

    @Entity(name = "Ticket")
    static class Unscoped {
        @Id @GeneratedId String id;
        @Drawn(pool = "tickets", min = 2, max = 5) int number;
    }

    @Entity(name = "Ticket")
    static class Moved {
        @Id @GeneratedId String id;
        @Drawn(pool = "numbers", min = 2, max = 6, scope = "tenant") int number;
        @TenantId String tenant;
        String note;
    }

    @Entity(name = "Ticket")
    static class Mistyped {
        @Id @GeneratedId String id;
        @Drawn(pool = "tickets", format = "T-#") int number;
    }

    @Entity(name = "Seat")
    static class Seat {
        @Id @GeneratedId String id;
        @Drawn(pool = "seats", max = 99) int number;
    }

    private Declarations() { }

    /** The drawer is a role that owns nothing. */
    public static void check(String address, String owner, String drawer) throws SQLException {
        Set<Integer> numbers = new TreeSet<>();
        try (SessionFactory factory = start(address + owner, "create", First.class)) {
            First ticket = new First();
            save(factory, ticket);
            numbers.add(ticket.number);
        }
        try (Connection connection = DriverManager.getConnection(address + owner)) {
            connection.createStatement()
                    .execute("GRANT ALL ON ticket TO " + drawer + "; SELECT idmint_grant('tickets', '" + drawer + "')");
        }
        fails(RuntimeException.class, "tickets", () -> start(address + owner, "none", Unscoped.class));
        fails(RuntimeException.class, "must be a String", () -> start(address + owner, "none", Mistyped.class));
        fails(RuntimeException.class, "cannot set up", () -> start(address + drawer, "none", Wider.class));
        start(address + owner, "validate", Wider.class).close();
        try (SessionFactory factory = start(address + drawer, "none", Wider.class)) {
            for (int i = 0; i < 3; i++) {
                Wider ticket = new Wider();
                save(factory, ticket);
                numbers.add(ticket.number);
            }
        }
        equal(Set.of(2, 3, 4, 5), numbers);
        // The new pool's name is a word that the old pool's trigger has too.
        try (SessionFactory factory = start(address + owner, "update", Moved.class);
                Connection connection = DriverManager.getConnection(address + owner)) {
            Moved imported = new Moved();
            imported.number = 70;
            save(factory, imported);
            try (var session = factory.withOptions().tenantIdentifier((Object) "acme").openSession()) {
                session.inTransaction(transaction -> {
                    Moved changed = new Moved();
                    session.persist(changed);
                    changed.note = "before the flush";
                });
            }
            ResultSet rows = connection.createStatement().executeQuery(
                    "SELECT array_agg(number ORDER BY number)::text, idmint_remaining('numbers', 'acme') FROM ticket");
            rows.next();
            equal("{2,3,4,5,6,70} 0", rows.getString(1) + " " + rows.getString(2));
        }
        try (SessionFactory factory = start(address + owner, "create", Seat.class)) {
            for (int given = 98; given >= 0; given--) {
                Seat seat = new Seat();
                seat.number = given;
                save(factory, seat);
                equal(given == 0 ? 99 : given, seat.number);
            }
        }
        // Hibernate 5 and 6 have no defaults for these, and load the class in any program that has the jar.
        equal(3L, Stream.of(PoolIntegrator.class.getDeclaredMethods())
                .filter(method -> method.getName().endsWith("integrate")).count());
    }

    private static SessionFactory start(String address, String schemaAction, Class<?> entity) {
        return new Configuration().addAnnotatedClass(entity).setProperty("hibernate.connection.url", address)
                .setProperty("hibernate.hbm2ddl.auto", schemaAction).buildSessionFactory();
    }

    private static void save(SessionFactory factory, Object ticket) {
        try (var session = factory.withOptions().tenantIdentifier((Object) "acme").openSession()) {
            session.inTransaction(transaction -> session.persist(ticket));
        }
    }
}
