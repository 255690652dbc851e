#let data = json(bytes(sys.inputs.data))
#let quiet = luma(95)
#set document(title: data.title, keywords: "axiom-export") // By this, a later export knows the file.
#set page(paper: "a4", margin: 22mm, numbering: "1")
#set text(font: ("Libertinus Serif", "Noto Sans CJK JP", "DejaVu Sans Mono"), size: 11pt, ligatures: false)
#show heading: set text(size: 13pt)
#show heading: set block(above: 1.6em, below: 0.6em)

#text(size: 22pt, weight: "bold", data.title)

#text(fill: quiet, data.summary)

#for entry in data.entries {
  heading(entry.title)
  block(sticky: true, text(size: 9pt, {
    text(weight: "bold", fill: if entry.status == "active" { rgb("#166534") } else { quiet }, upper(entry.status))
    h(0.8em)
    text(fill: quiet, entry.facts)
  }))
  for paragraph in entry.paragraphs {
    par(if paragraph.starts-with(regex("#+ [^\n]*$")) { strong(paragraph.trim(regex("#+ "), at: start)) } else { paragraph })
  }
  for (label, items) in entry.lists {
    grid(columns: (22mm, 1fr), text(fill: quiet, label), items.join("\n"))
  }
}
