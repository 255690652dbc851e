decision: short-subjects
message: Start with a capital, keep to 80 characters, and end with no full stop.
commit: {subject: '^[A-Z].{0,78}[^.]$'}
breaks: [fixed stuff, Fix the parser.]
keeps: [Fix the parser]
