# The two google.rpc messages that carry errors. They stay out of proto/, so that the contract needs no dependency
# and a client that already has googleapis gets no second copy.
version: v2
