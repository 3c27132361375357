package idmint.hibernate;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.resource.transaction.spi.TransactionObserver;

/** Empties what a session's transaction drew if that fails: those values may be free again, so a retry must not keep them. */
final class Uncommitted implements TransactionObserver {
    /** Weak, as an import clears its session to free the entities. */
    private record Filled(WeakReference<Object> entity, AttributeMapping attribute, Object before) { }

    private final List<Filled> filled = new ArrayList<>();

    Uncommitted(SharedSessionContractImplementor session) {
        session.getTransactionCoordinator().addObserver(this);
    }

    void add(Object entity, AttributeMapping attribute, Object before) {
        filled.add(new Filled(new WeakReference<>(entity), attribute, before));
    }

    @Override
    public void afterBegin() { }

    @Override
    public void beforeCompletion() { }

    @Override
    public void afterCompletion(boolean committed, boolean delayed) {
        for (Filled each : filled) {
            Object entity = each.entity().get();
            if (!committed && entity != null) {
                each.attribute().setValue(entity, each.before());
            }
        }
        filled.clear();
    }
}
