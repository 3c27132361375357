package idmint.hibernate;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.hibernate.annotations.IdGeneratorType;
import org.hibernate.annotations.ValueGenerationType;

/**
 * Fills an attribute from a pool in the entity's own PostgreSQL database, if an insert finds it null, 0 or empty.
 * A Long or an Integer gets a number, and a String a code. Hibernate never updates the column.
 * With a range or a format, the pool is made when Hibernate starts.
 */
@IdGeneratorType(DrawnGeneration.class)
@ValueGenerationType(generatedBy = DrawnGeneration.class)
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.METHOD})
public @interface Drawn {
    /** The pool's name. */
    String pool();

    /** The least number. */
    long min() default 1;

    /** The greatest number. */
    long max() default Long.MIN_VALUE;

    /** A code format, such as {@code ORD-#####}. */
    String format() default "";

    /** The attribute that names the scope: text, an integer, a UUID, or an entity with such a key. */
    String scope() default "";

    /** The attribute whose date the format prints; by default today in UTC. */
    String date() default "";
}
