package idmint.hibernate;

import idmint.Postgres;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.TemporalAccessor;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.WeakHashMap;
import org.hibernate.MappingException;
import org.hibernate.annotations.TenantId;
import org.hibernate.dialect.PostgreSQLDialect;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.generator.BeforeExecutionGenerator;
import org.hibernate.generator.EventType;
import org.hibernate.generator.GeneratorCreationContext;
import org.hibernate.metamodel.mapping.AttributeMapping;

/** What Hibernate runs for {@link Drawn}. It draws before the INSERT, which can therefore be batched. */
@SuppressWarnings({"exports", "serial"}) // Hibernate is optional, and serializes no generator
public final class DrawnGeneration implements BeforeExecutionGenerator {
    private static final List<Class<?>> NUMBERS = List.of(Long.class, long.class, Integer.class, int.class);
    /** Java and PostgreSQL spell these alike. Otherwise the column's trigger would draw from another scope. */
    private static final List<Class<?>> SCOPES = List.of(String.class, Long.class, Integer.class, Short.class, UUID.class);
    private static final List<Object> UNSET = List.of(0, 0L, "");

    private final Drawn drawn;
    private final Class<?> type;
    private final String name;
    private final Map<Object, Uncommitted> sessions = Collections.synchronizedMap(new WeakHashMap<>());

    /** Hibernate calls this. */
    public DrawnGeneration(Drawn drawn, Member member, GeneratorCreationContext context) {
        this.drawn = drawn;
        type = typeOf(member);
        if (!(context.getDatabase().getDialect() instanceof PostgreSQLDialect)) {
            throw new MappingException(member + " is @Drawn, which needs PostgreSQL; elsewhere, draw from an idmint.Store");
        }
        if (type == String.class ? drawn.max() != Long.MIN_VALUE : !NUMBERS.contains(type) || !drawn.format().isEmpty()) {
            throw new MappingException(member + " must be a String with a format, or a Long or Integer with a range");
        }
        if (context.getPersistentClass() == null
                || !member.getDeclaringClass().isAssignableFrom(context.getPersistentClass().getMappedClass())) {
            throw new MappingException(member + " is @Drawn, so it must be in an entity, and not in an embeddable");
        }
        name = context.getProperty().getName();
    }

    static Class<?> typeOf(Member member) {
        return member instanceof Field field ? field.getType() : ((Method) member).getReturnType();
    }

    @Override
    public EnumSet<EventType> getEventTypes() {
        return EnumSet.of(EventType.INSERT);
    }

    /** Leave allowMutation() false: with it, a change between persist and flush writes null over the drawn value. */
    @Override
    public Object generate(SharedSessionContractImplementor session, Object entity, Object current, EventType event) {
        AttributeMapping attribute = session.getEntityPersister(null, entity).findAttributeMapping(name);
        // A key is no attribute. Hibernate itself refuses to persist an entity that has one already.
        if (attribute != null) {
            Object given = attribute.getValue(entity);
            if (given != null && !UNSET.contains(given)) {
                return given;
            }
            sessions.computeIfAbsent(session, first -> new Uncommitted(session)).add(entity, attribute, given);
        }
        Object scope = columnValue(session, entity, drawn.scope());
        if (scope != null && !SCOPES.contains(scope.getClass())) {
            throw new MappingException("the scope '" + drawn.scope() + "' must be text, an integer or a UUID");
        }
        String scopeText = scope == null ? null : scope.toString();
        if (type == String.class) {
            LocalDate day = dayOf(columnValue(session, entity, drawn.date()));
            return session.doReturningWork(connection -> Postgres.drawCode(connection, drawn.pool(), scopeText, day));
        }
        long number = session.doReturningWork(connection -> Postgres.draw(connection, drawn.pool(), scopeText));
        return type == Long.class || type == long.class ? (Object) number : (Object) Math.toIntExact(number);
    }

    /** What the attribute's column will hold: after any converter, and for an entity its key. */
    private static Object columnValue(SharedSessionContractImplementor session, Object entity, String name) {
        if (name.isEmpty()) {
            return null;
        }
        AttributeMapping attribute = session.getEntityPersister(null, entity).findAttributeMapping(name);
        if (((AnnotatedElement) attribute.getPropertyAccess().getGetter().getMember()).isAnnotationPresent(TenantId.class)
                && attribute.getValue(entity) == null) {
            return session.getTenantIdentifierValue();
        }
        Object[] found = new Object[1];
        attribute.breakDownJdbcValues(attribute.getValue(entity), (index, value, column) -> found[0] = value, session);
        return found[0];
    }

    private LocalDate dayOf(Object time) {
        if (time == null || time instanceof LocalDate || time instanceof LocalDateTime) {
            return time == null ? null : LocalDate.from((TemporalAccessor) time);
        }
        if (time instanceof TemporalAccessor moment) {
            return LocalDate.ofInstant(Instant.from(moment), ZoneOffset.UTC);
        }
        throw new MappingException("the date '" + drawn.date() + "' must be of a type from java.time");
    }
}
