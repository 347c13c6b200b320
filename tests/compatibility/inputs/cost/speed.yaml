# Spends the bytes that are free within an occupancy tier to avoid lookups.
version: 1
order: [occupancy, llc-occupancy, gain, access, allocated, bytes]
