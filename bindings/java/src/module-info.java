/** Keys for database rows: IDs that sort by time, and numbers and codes that are each issued once. */
@SuppressWarnings("requires-automatic")
module idmint {
    requires transitive java.sql;
    requires static java.naming;
    requires static jakarta.persistence;
    requires static org.hibernate.orm.core;

    exports idmint;
    exports idmint.hibernate;
}
