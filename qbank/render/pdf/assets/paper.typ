// The look of every PDF. Text arrives here only as strings.

#let soft = luma(90)
#let hair = .4pt + luma(130)
#let ink = .6pt + black
#let bold = text.with(weight: 700)
#let small(body) = text(8.5pt, fill: soft, body)

#let in-fonts(fonts, body) = {
  set text(font: fonts)
  show math.equation: set text(font: ("New Computer Modern Math", ..fonts))
  body
}

// A frame to write in. The link is how scannable.py finds it, and is then removed.
#let frame(name, width, height, ..inside) = link(name, block(
  width: width, height: height, spacing: 0pt, stroke: ink, breakable: false, ..inside,
))

#let paper(title, size, lang, header, owner, page-words, first-page: 0, ask-id: none, body) = {
  set document(title: title, date: none)
  set text(size: 10.5pt, lang: lang, hyphenate: false)
  set par(leading: .6em, spacing: .95em)
  set list(indent: .3em, spacing: .65em)
  set enum(indent: .3em, spacing: .65em)
  set page(
    paper: size,
    margin: (x: 19mm, top: 21mm, bottom: 20mm),
    // Pages come apart in a scanner, so each page of a sheet that is no one's asks for the ID.
    header: if ask-id == none { small[#header#h(1fr)#owner] } else {
      context if here().page() == 1 { small[#header#h(1fr)#owner] } else {
        place(bottom + right, dx: -2mm, dy: 2.5mm, frame("student", 50mm, 9mm))
        pad(right: 54mm, small[#header · #owner#h(1fr)#ask-id])
      }
    },
    footer: context align(right, small(
      page-words
        .replace("{page}", str(here().page() + first-page))
        .replace("{pages}", if "{pages}" in page-words { str(counter(page).final().first()) } else { "" }),
    )),
  )
  body
}

// ---- Markdown's blocks

#let subheading(body) = block(sticky: true, above: 1.2em, below: .8em, bold(body))
#let lead-in(body) = block(sticky: true, par(body))
#let quotation(body) = block(inset: (left: 1em, y: .2em), stroke: (left: 1.5pt + luma(180)), body)

// A formula may reach beyond its line by a share of the leading, and fractions would then touch.
#let tall(maths) = box({
  set par(leading: .3em)
  maths
})
#let step(body) = par(leading: .9em, spacing: 1.1em, hanging-indent: 2em, {
  show math.equation: set par(leading: .2em)
  body
})

// What cannot be broken is made smaller rather than let run off the page.
#let fitted(body, room: 160mm) = context {
  let body = box(body)
  let wide = measure(body).width
  if wide <= room { body } else {
    box(baseline: 35%, scale(room / wide * 100%, reflow: true, box(width: wide, body)))
  }
}

#let ruled(rows, aligns, headed, stub, long, wide, ..cells) = {
  let body = grid(
    columns: aligns.len(),
    rows: rows,
    align: aligns,
    stroke: .5pt + luma(70),
    inset: (x: if wide { .45em } else { .8em }, y: .48em),
    fill: (x, y) => if (headed and y == 0) or (stub and x == 0) { luma(238) },
    ..cells,
  )
  align(center, block(breakable: long, if wide { fitted(body, room: 170mm) } else { body }))
}

#let picture(svg, caption) = align(center, block(breakable: false, {
  image(bytes(svg), format: "svg")
  if caption != "" { block(above: .5em, text(9.5pt, style: "italic", caption)) }
}))

// ---- The first page

#let emblem(logo) = image(logo, width: 28mm, height: 19mm, fit: "contain")

#let masthead(logo, institution, course, title, subtitle, facts) = {
  let names = align(center, {
    set par(spacing: .9em)
    if institution != "" { par(text(13pt, smallcaps(institution))) }
    if course != "" { par(text(11.5pt, course)) }
    par(text(17pt, weight: "bold", title))
    if subtitle != "" { par(text(12pt, subtitle)) }
  })
  if logo == none { names } else {
    grid(columns: (28mm, 1fr, 28mm), column-gutter: 3mm, align: horizon, emblem(logo), names)
  }
  if facts != () {
    align(center, facts.map(((name, value)) => box[#bold(name + ":") #value]).join(h(2em, weak: true)))
  }
}

#let identity(..fields) = grid(
  columns: (2.4fr, 1.4fr, 1fr),
  column-gutter: 3mm,
  row-gutter: 1.3mm,
  ..fields.pos().map(((key, name, value)) => small(name)),
  ..fields.pos().map(((key, name, value)) => if value == "" { frame(key, 100%, 9mm) } else {
    block(width: 100%, stroke: ink, inset: (x: .7em, y: 3.1mm), text(11.5pt, value))
  }),
)

#let instructions(title, own, rules) = block(width: 100%, stroke: (bottom: ink), inset: (bottom: .9em), {
  set text(9.5pt)
  set par(spacing: .75em)
  bold(title)
  own
  list(..rules)
})

// ---- Questions

#let section(title, body) = block(sticky: true, above: 1.6em, below: 1em, width: 100%, {
  if title != "" {
    block(width: 100%, fill: luma(232), inset: .55em, text(12pt, weight: "bold", title))
  }
  body
})

#let question(number, title, marks) = block(sticky: true, above: 2.1em, below: .9em, grid(
  columns: (1fr, auto),
  column-gutter: 1em,
  text(11.5pt)[#bold(number)#h(.8em)#title], text(9.5pt)[\[#marks\]],
))

// A block that stays on one page with the block after it, unless it is too long for that.
#let kept(short, body) = block(sticky: short, breakable: not short, width: 100%, below: 3.5mm, body)

// Working space takes up whatever the page has left, so that no page ends in waste.
#let working(label, least) = {
  block(breakable: false, height: least, width: 100%, above: 4mm, below: 0pt,
    stroke: (top: (paint: luma(150), thickness: .5pt, dash: "dotted")), inset: (top: .5em), small(label))
  v(1fr)
}

#let options(..pairs) = pad(left: .3em, grid(
  columns: (1.7em, 1fr),
  row-gutter: .75em,
  ..pairs.pos().map(((letter, body)) => (bold(letter), body)).flatten(),
))

// The letters and centres come from positions.py, which tells the scanner the same.
#let bubbles(radius, ..each) = for (letter, x, y) in each.pos() {
  place(dx: x - radius, dy: y - radius, circle(radius: radius, stroke: .5pt))
  place(dx: x - radius, dy: y - radius - 2.6mm, box(width: 2 * radius, align(center, text(8pt, letter))))
}
#let worth(marks) = if marks != "" { text(9pt, "[" + marks + "]") }

// The box of a question that is nothing but its options stands beside them.
#let choice(held, label, prompt, how, choices, (across, down, inside)) = block(sticky: held, breakable: false, grid(
  columns: (1fr, across),
  column-gutter: 1.5em,
  choices,
  align(bottom, {
    block(below: 1.6mm)[#bold(label)#h(.6em)#prompt]
    frame(label, across, down, align(top, inside))
    block(above: 1.3mm, small(how))
  }),
))

// Every box is at the right margin, so that a marker's eye runs straight down the page. Placing the
// pieces is far quicker than a grid, which sets each cell once more to measure it.
#let part(held, label, prompt, how, marks, choices, (across, down, inside)) = {
  let room = across + if marks == "" { 4mm } else { 23mm }
  block(
    sticky: held or choices != none, breakable: false, spacing: 2mm, width: 100%,
    inset: (left: 11mm, right: room, top: 3.25mm, bottom: down - 5.75mm),
    {
      place(dx: -11mm, bold(label))
      if marks != "" { place(dx: 100% + 1mm, box(width: 19.5mm, align(right, worth(marks)))) }
      place(dx: 100% + room - across, dy: -3.25mm, frame(label, across, down, inside))
      prompt
      if how != "" { small("  (" + how.replace(" ", "\u{a0}") + ")") }
    },
  )
  if choices != none {
    block(sticky: held, breakable: false, above: 1mm, below: 4mm, inset: (left: 11mm), choices)
  }
}

#let lined(label, lines, gap) = frame(label, 100%, lines * gap, for at in range(1, lines) {
  place(dy: at * gap, line(length: 100%, stroke: hair))
})

// A frame never breaks across pages, so a long essay has several.
#let writing(held, label, prompt, marks, frames, gap) = {
  block(sticky: true, below: 2mm)[#bold(label)#h(1em)#prompt#h(1fr)#worth(marks)]
  for (at, lines) in frames.enumerate(start: 1) {
    block(sticky: held and at == frames.len(), spacing: 2mm, lined(label, lines, gap))
  }
}

// The closing words take up no room, so they can never cost a page.
#let ending(words) = place(center, dy: 6mm, text(9.5pt, smallcaps(words)))

// ---- Solutions, keys and feedback

#let leader = h(.5em) + box(width: 1fr, stroke: (bottom: (paint: luma(150), thickness: .5pt, dash: "dotted"))) + h(.5em)
#let answers(long, body) = block(
  sticky: not long, breakable: long, width: 100%, fill: luma(243), inset: .7em, par(leading: .75em, body),
)

#let verbatim(label, body) = par(hanging-indent: 1.5em, {
  if label != "" { bold(label + " ") }
  body
})

#let key-line(who, name, ..answers) = block(
  breakable: false, spacing: 0pt, inset: (y: .5em), stroke: (top: hair),
  text(8.5pt, grid(
    columns: (36mm, 1fr),
    column-gutter: 2mm,
    [#bold(who)\ #name],
    answers.pos().map(((label, answer, share)) => box(width: share)[#text(7pt, fill: soft, label) #answer]).join(),
  )),
)
