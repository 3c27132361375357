package idmint.hibernate;

import idmint.Generator;
import idmint.Idmint;
import java.lang.reflect.Member;
import java.util.EnumSet;
import java.util.UUID;
import org.hibernate.MappingException;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.generator.BeforeExecutionGenerator;
import org.hibernate.generator.EventType;
import org.hibernate.generator.GeneratorCreationContext;

/** What Hibernate runs for {@link GeneratedId}. */
@SuppressWarnings({"exports", "serial"}) // Hibernate is optional, and serializes no generator
public final class IdGeneration implements BeforeExecutionGenerator {
    private final Generator generator;
    private final boolean isUuid;

    /** Hibernate calls this. */
    public IdGeneration(GeneratedId declared, Member member, GeneratorCreationContext context) {
        generator = declared.layout().isEmpty() ? Idmint.generator() : new Generator(declared.layout());
        Class<?> type = DrawnGeneration.typeOf(member);
        isUuid = type == UUID.class && generator.layout().fitsUuid();
        if (type != String.class && !isUuid) {
            throw new MappingException(member + " must be a String, or a UUID with a layout that fits one");
        }
    }

    @Override
    public EnumSet<EventType> getEventTypes() {
        return EnumSet.of(EventType.INSERT);
    }

    @Override
    public Object generate(SharedSessionContractImplementor session, Object entity, Object current, EventType event) {
        String id = generator.newId();
        return isUuid ? generator.layout().toUuid(id) : id;
    }
}
