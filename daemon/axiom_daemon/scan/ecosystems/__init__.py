"""What each ecosystem's manifest and configuration say of a package. `readers` lists the ecosystems."""
