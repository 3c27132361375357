"""An ID and a customer number."""

import idmint

with idmint.Store() as store:
    store.create_pool("customers", 100_000, 999_999, if_not_exists=True)
    customers = idmint.Pool(store, "customers")

    id = idmint.new()
    print(id, customers.draw())
    print("made at", idmint.parse(id).time)
