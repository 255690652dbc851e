decision: sql-in-the-store
message: Add a function to a module of the store, and call that.
paths: ['*.py']
regex: '\bdb\.(run|each|run_many)\b'
breaks: ['rows = db.run("SELECT 1")']
keeps: ['await store.run(audit.page, store.db, 0)']
