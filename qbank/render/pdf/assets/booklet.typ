// Questions with boxes and space for working. A part is its name, prompt, hint and marks.
#import "paper.typ": *

#let worth(marks) = if marks != "" { text(sized(9pt), "[" + marks + "]") }

// Space that also takes a share of whatever the page has left, so that no page ends in waste.
// `draw` is given the whole height.
#let stretched(least, draw) = {
  // The fill ends the run of sticky blocks above, which Typst would carry past an empty block.
  block(breakable: false, height: least, width: 100%, above: 3mm, below: 0pt, fill: white)
  block(height: least / 1mm * 1fr, width: 100%, spacing: 0pt, layout(room => {
    place(dy: -least, draw(least + room.height))
  }))
}

#let outlined(label, height) = block(
  width: 100%, height: height, inset: .5em, stroke: .4pt + luma(190), small(label),
)
#let working(label, least) = stretched(least, outlined.with(label))

// Room to work in, if what follows starts a new page and leaves much of this one empty.
#let spare(label) = block(height: .001fr, width: 100%, spacing: 0pt, layout(room => {
  if room.height > 40mm { place(dy: 6mm, outlined(label, room.height - 6mm)) }
}))

#let writing(label, lines, gap) = stretched(lines * gap, height => {
  let count = calc.max(lines, calc.round(height / gap / 1.15))
  frame(label, 100%, height, for at in range(1, int(count)) {
    place(dy: at * height / count, line(length: 100%, stroke: hair))
  })
})

#let essay-part((name, prompt, how, marks)) = block(sticky: true)[#bold(name)#h(1em)#prompt#h(1fr)#worth(marks)]

// The box of a question that is nothing but its options stands beside them.
#let choice(held, (name, prompt, how, marks), choices, answer) = block(sticky: held, breakable: false, grid(
  columns: (1fr, answer.at(1)),
  column-gutter: 1.5em,
  choices,
  align(bottom, {
    answer-box(answer)
    block(above: 1.3mm, small(how))
  }),
))

// Placing the pieces is far quicker than a grid, which sets each cell once more to measure it.
#let part(held, (name, prompt, how, marks), choices, answer) = {
  let (_, across, down, _) = answer
  let room = across + if marks == "" { 4mm } else { 23mm }
  let indent = if name == "" { 0mm } else { 11mm }
  block(
    sticky: held or choices != none, breakable: false, spacing: 2mm, width: 100%,
    inset: (left: indent, right: room, top: 3.25mm, bottom: down - 5.75mm),
    {
      if name != "" { place(dx: -indent, bold(name)) }
      par(if prompt == none { h(1fr) + small(how + "\u{a0}") } else { prompt + hint(how) })
      if marks != "" { place(top, dx: 100% + 1mm, box(width: 19.5mm, align(right, worth(marks)))) }
      place(top, dx: 100% + room - across, dy: -3.25mm, answer-box(answer))
    },
  )
  if choices != none {
    block(sticky: held, breakable: false, above: 1mm, below: 4mm, inset: (left: indent), choices)
  }
}

// A row of boxes under their prompts, which leaves more of the page for working.
#let parts-across(held, columns, parts, labels) = block(sticky: held, breakable: false, above: 4.5mm, below: 3mm, grid(
  columns: (1fr,) * columns,
  rows: (auto, 12.5mm),
  column-gutter: 4mm,
  row-gutter: 1.8mm,
  ..parts.map(((name, prompt, ..)) => grid.cell(y: 0, align: bottom, par(leading: .45em)[#bold(name)#h(.5em)#prompt])),
  ..parts.zip(labels).map((((_, _, how, marks), label)) => grid.cell(y: 1, {
    frame(label, 100%, 9mm)
    place(dy: 1.3mm, small(how))
    place(right, dy: 1.3mm, worth(marks))
  })),
))

#let large-part((name, prompt, how, marks), choices, answer) = {
  block(sticky: true)[#if name != "" { bold(name) + h(.6em) }#prompt#hint(how)#flush(worth(marks))]
  if choices != none { block(sticky: true, choices) }
  block(above: 4mm, below: 8mm, answer-box(answer))
}
