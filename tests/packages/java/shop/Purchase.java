package shop;

import idmint.hibernate.Drawn;
import idmint.hibernate.GeneratedId;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.Table;
import jakarta.persistence.UniqueConstraint;
import java.time.Instant;

/** The number has no constraint, so that a repeat would show. */
@Entity
@Table(uniqueConstraints = @UniqueConstraint(columnNames = {"customer_number", "orderCode"}))
class Purchase {
    @Id
    @GeneratedId
    String id;

    @Drawn(pool = "purchases", min = 1000, max = 1299)
    long number;

    @Drawn(pool = "codes", format = "ORD-{yyyy}-###", scope = "customer", date = "placed")
    String orderCode;

    @ManyToOne(fetch = FetchType.LAZY)
    Customer customer;

    Instant placed = Instant.parse("2030-12-31T23:30:00Z");
}
