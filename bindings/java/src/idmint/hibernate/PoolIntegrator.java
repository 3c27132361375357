package idmint.hibernate;

import java.lang.reflect.AnnotatedElement;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.hibernate.HibernateException;
import org.hibernate.MappingException;
import org.hibernate.SessionFactory;
import org.hibernate.SessionFactoryObserver;
import org.hibernate.boot.Metadata;
import org.hibernate.boot.spi.BootstrapContext;
import org.hibernate.engine.jdbc.connections.spi.JdbcConnectionAccess;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.integrator.spi.Integrator;
import org.hibernate.mapping.Column;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.mapping.Property;
import org.hibernate.service.spi.SessionFactoryServiceRegistry;

/** Sets up each {@link Drawn} column once Hibernate has made its tables. Hibernate finds it on the class path. */
@SuppressWarnings("exports") // Hibernate is optional
public final class PoolIntegrator implements Integrator {
    /** Hibernate calls this. */
    public PoolIntegrator() { }

    @Override
    public void integrate(Metadata metadata, BootstrapContext context, SessionFactoryImplementor factory) {
        factory.addObserver(new SessionFactoryObserver() {
            private static final long serialVersionUID = 1;

            @Override
            public void sessionFactoryCreated(SessionFactory created) {
                Set<DrawnColumn> columns = columnsOf(metadata, factory);
                try {
                    if (!columns.isEmpty()) {
                        setUp(columns, factory.getJdbcServices().getBootstrapJdbcConnectionAccess());
                    }
                } catch (SQLException failure) {
                    throw new HibernateException("cannot set up idmint's pools: " + failure.getMessage(), failure);
                }
            }
        });
    }

    /** Hibernate 5 finds this class too, in a program that uses no annotation of ours, and fails without this. */
    @SuppressWarnings({"deprecation", "removal"})
    public void integrate(Metadata metadata, SessionFactoryImplementor factory, SessionFactoryServiceRegistry services) { }

    /** Hibernate 5 and 6 fail without this. */
    @Override
    public void disintegrate(SessionFactoryImplementor factory, SessionFactoryServiceRegistry services) { }

    private static Set<DrawnColumn> columnsOf(Metadata metadata, SessionFactoryImplementor factory) {
        Set<DrawnColumn> columns = new LinkedHashSet<>();
        for (PersistentClass entity : metadata.getEntityBindings()) {
            List<Property> properties = new ArrayList<>(entity.getPropertyClosure());
            properties.removeIf(property -> property.getValueGeneratorCreator() == null);
            if (entity.hasIdentifierProperty()) {
                properties.add(entity.getIdentifierProperty());
            }
            for (Property property : entity.hasPojoRepresentation() ? properties : List.<Property>of()) {
                if (property.getGetter(entity.getMappedClass()).getMember() instanceof AnnotatedElement member
                        && member.isAnnotationPresent(Drawn.class)) {
                    Drawn drawn = member.getAnnotation(Drawn.class);
                    String table = factory.getSqlStringGenerationContext()
                            .format(property.getValue().getTable().getQualifiedTableName());
                    columns.add(new DrawnColumn(drawn, table, nameOf(entity, property.getName()),
                            nameOf(entity, drawn.scope()), nameOf(entity, drawn.date())));
                }
            }
        }
        return columns;
    }

    /** As PostgreSQL's catalog has it. */
    private static String nameOf(PersistentClass entity, String attribute) {
        if (attribute.isEmpty()) {
            return null;
        }
        List<Column> columns = entity.getProperty(attribute).getColumns();
        if (columns.size() != 1) {
            throw new MappingException("@Drawn needs " + entity.getEntityName() + "." + attribute + " to be one column");
        }
        String name = columns.get(0).getName();
        return columns.get(0).isQuoted() ? name : name.toLowerCase(Locale.ROOT);
    }

    private static void setUp(Set<DrawnColumn> columns, JdbcConnectionAccess access) throws SQLException {
        Connection connection = access.obtainConnection();
        boolean autoCommit = connection.getAutoCommit();
        try {
            connection.setAutoCommit(false);
            for (DrawnColumn column : columns) {
                column.setUp(connection);
                // One table's lock at a time, so that instances that are running meet no deadlock.
                connection.commit();
            }
        } finally {
            try {
                connection.rollback();
                connection.setAutoCommit(autoCommit);
            } finally {
                access.releaseConnection(connection);
            }
        }
    }
}
