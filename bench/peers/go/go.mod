module peer

go 1.19

require (
	github.com/oklog/ulid/v2 v2.1.2
	github.com/rs/xid v1.6.0
)
