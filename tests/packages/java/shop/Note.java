package shop;

import idmint.hibernate.GeneratedId;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.UUID;

@Entity
class Note {
    @Id
    @GeneratedId(layout = "16")
    UUID id;
}
