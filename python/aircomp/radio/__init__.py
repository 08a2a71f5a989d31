"""The chain on real radios: the beacon protocol, its control link, and a virtual radio."""
