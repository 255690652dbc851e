"""Every question that Axiom asks git. It never tells git to change anything."""
