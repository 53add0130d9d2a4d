// A dense question paper, and the answer sheet that may follow it.
#import "booklet.typ": *

// A paper before an answer sheet is `tight`, since a few lines too many cost it a whole leaf.
#let dense(body, tight: false) = {
  set text(sized(if tight { 9.5pt } else { 10pt }))
  set par(leading: .55em, spacing: .75em)
  set par(leading: .48em, spacing: .6em) if tight
  body
}

// With no page codes to make room for, the margins can be narrower.
#let narrow-margins(body) = {
  set page(margin: (x: 15mm, top: 16mm, bottom: 16mm))
  body
}

// Marks, outcome and level. Inline, all three share a first column as wide as its text.
#let beside(cells) = grid(columns: (auto,) + (3.1em,) * (cells.len() - 1), align: right, ..cells)

#let column-heads(..heads) = block(sticky: true, width: 100%, above: .8em, below: 0pt, align(
  right, beside(heads.pos().map(head => text(sized(8.5pt), bold(head)))),
))

#let paper-section(title, body) = block(sticky: true, above: 1em, below: .6em, width: 100%, align(center, {
  if title != "" { titled(1, text(sized(11pt), bold(title))) }
  body
}))

#let entry(number, sub, columns, whole, body) = if large {
  block(sticky: true, above: 1.6em, below: .8em, titled(2)[#bold((number + " " + sub).trim())#h(1fr)#columns.join("  ")])
  body
} else {
  let indent = if sub == "" { 2.7em } else { 4.4em }
  let room = .5em * columns.first().len() + 3.1em * (columns.len() - 1) + 1em
  block(
    breakable: not whole, width: 100%, above: if number == "" { .9em } else { 1em }, below: .9em,
    inset: (left: indent, right: calc.max(room, 3em + 3.1em * (columns.len() - 1))),
    {
      // The number and marks must follow an opening sentence that moves to the next page.
      block(sticky: true, width: 100%, spacing: 0pt, {
        place(dx: -indent, bold(number))
        place(dx: -1.9em, sub)
        place(right, dx: calc.max(room, 3em + 3.1em * (columns.len() - 1)), beside(columns))
      })
      body
    },
  )
}

#let only-part((_, prompt, how, _, _)) = if prompt != none { par(prompt + hint(how)) } else if how != "" {
  block(above: .6em, small("(" + how + ")"))
}

// The column of names is as wide as the widest of the question's, so that its runs line up.
#let listed-parts(columns, parts, names) = context block(breakable: parts.len() > 4, grid(
  columns: (calc.max(..names.map(name => measure(bold(name)).width)), 1fr) * columns,
  column-gutter: (.6em, 1.2em) * columns,
  row-gutter: .54em,
  ..parts.map(((name, prompt, how, marks, choices)) => (
    bold(name), [#prompt#hint(how)#if marks != "" { text(sized(9pt), "\u{a0}\u{a0}" + marks) }#choices],
  )).flatten(),
))

// The answer sheet starts a leaf, so that it can be laid beside the questions. If that leaves a
// page over, it is for working.
#let answer-sheet(title, subtitle, spare) = {
  pagebreak()
  context if calc.even(here().page()) {
    working(spare, 20mm)
    pagebreak()
  }
  block(below: 3mm)[#text(13pt, bold(title))#h(1fr)#subtitle]
}

// Boxes under their names, each at its own place from the top left of the band.
#let answer-band(..cells) = block(
  breakable: false, width: 100%, spacing: 0pt,
  height: 4.4mm + calc.max(..cells.pos().map(cell => cell.at(1) + cell.last().at(2))),
  for (x, y, name, how, answer) in cells.pos() {
    place(dx: x, dy: y + 1.1mm, box(width: answer.at(1), height: 3.2mm, clip: true, inset: (top: .2mm))[#text(9pt, bold(name))#h(1fr)#text(7.5pt, fill: luma(50), how)])
    place(dx: x, dy: y + 4.4mm, answer-box(answer))
  },
)

#let essay-title(name) = block(sticky: true, above: 4mm, below: 0pt, bold(name))
