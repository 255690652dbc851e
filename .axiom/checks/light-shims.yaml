decision: light-shims
message: Do the work in the daemon, and relay its answer.
package: [axiom_client, axiom_daemon, anyio, click, msgspec, platformdirs, psutil, rich]
breaks: [{writes: {shims/axiom_shims/a.py: import msgspec}}]
keeps: [{writes: {shims/axiom_shims/a.py: import json}}]
