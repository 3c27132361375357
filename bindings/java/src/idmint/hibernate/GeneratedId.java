package idmint.hibernate;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.hibernate.annotations.IdGeneratorType;

/** Gives an {@code @Id} that is a String or a UUID a new ID when its entity is persisted, in any database. */
@IdGeneratorType(IdGeneration.class)
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.METHOD})
public @interface GeneratedId {
    /** A layout such as {@code 24,prefix=ord_}; by default that of {@link idmint.Idmint#newId}. */
    String layout() default "";
}
