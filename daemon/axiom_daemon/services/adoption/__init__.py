"""Taking a project's rule files, ADRs and decisions to rules that hold."""
