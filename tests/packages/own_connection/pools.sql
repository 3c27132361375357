SELECT idmint_pool_create('small', 1, 5),
       idmint_pool_create('large', 9223372036854775805, 9223372036854775805 + 1),
       idmint_pool_create('tills', 1, 3, scoped => true),
       idmint_code_pool_create('days', '{yyyy}{mm}{dd}-#'),
       idmint_code_pool_create('orders', 'O-{yyyy}-#', scoped => true)
