package shop;

import idmint.hibernate.Drawn;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
class Customer {
    @Id
    @Drawn(pool = "customers", min = 1, max = 9)
    Integer number;
}
