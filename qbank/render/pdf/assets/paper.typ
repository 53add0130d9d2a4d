// The look of every PDF. Text arrives here only as strings.

#import "size.typ": large

// Large print is 18 points, and its least type 16, in black.
#let sized(size) = if large { calc.max(16pt, size + 7.5pt) } else { size }
#let soft = if large { black } else { luma(90) }
#let hair = .4pt + luma(130)
#let ink = .6pt + black
#let bold = text.with(weight: 700)
#let small(body) = text(sized(8.5pt), fill: soft, body)
#let hint(how) = if how != "" { small("  (" + how.replace(" ", "\u{a0}") + ")") }
// At the right of the line, or of the next if there is no room.
#let flush(body) = " " + box() + h(1fr) + sym.wj + box(body)
#let page-count = context counter(page).final().first()

// Only large print is tagged, so only there is a heading worth its cost.
#let titled(level, body) = if large { heading(level: level, body) } else { body }

#let in-fonts(fonts, body) = {
  set text(font: fonts)
  show math.equation: set text(font: ("New Computer Modern Math", ..fonts))
  body
}

// A frame to write in. The link is how scannable.py finds it, and is then removed.
#let frame(name, width, height, ..inside) = link(name, block(
  width: width, height: height, spacing: 0pt, stroke: ink, breakable: false, ..inside,
))

// The letters and centres come from positions.py, which tells the scanner the same.
#let bubbles(radius, ..each) = for (letter, x, y) in each.pos() {
  let (size, rise) = if large { (16pt, 4.8mm) } else { (8pt, 2.6mm) }
  place(dx: x - radius, dy: y - radius, circle(radius: radius, stroke: .5pt))
  place(dx: x - 4mm, dy: y - radius - rise, box(width: 8mm, align(center, text(size, letter))))
}

// Words and grids have headings along the top, and a grid's rows are numbered.
#let headed-bubbles(radius, columns, ..each) = {
  let (size, top, indent) = if large { (16pt, 1.5mm, 4mm) } else { (8pt, .9mm, 2.7mm) }
  let centred(x, y, body) = place(dx: x - 18mm, dy: y, box(width: 36mm, align(center, text(size, body))))
  let rows = each.pos().chunks(columns)
  for (heading, x, _) in rows.first() { centred(x, top, heading) }
  for (at, row) in rows.enumerate(start: 1) {
    if rows.len() > 1 { centred(indent, row.first().last() - size / 3, str(at)) }
    for (_, x, y) in row { place(dx: x - radius, dy: y - radius, circle(radius: radius, stroke: .5pt)) }
  }
}

#let answer-box((label, width, height, inside)) = frame(label, width, height, align(top + left, inside))

#let paper(title, size, lang, header, page-words, first-page: 0, ask-id: none, body) = {
  set document(title: title, date: none)
  set text(size: sized(10.5pt), lang: lang, hyphenate: false)
  set par(leading: .6em, spacing: .95em)
  set list(indent: .3em, spacing: .65em)
  set enum(indent: .3em, spacing: .65em)
  show heading: set text(size: sized(10.5pt), weight: 400)
  show heading: it => block(spacing: .9em, width: 100%, it.body)
  let margin = text.with(if large { 12pt } else { 8.5pt }, fill: soft)
  set page(
    paper: size,
    margin: (x: 19mm, top: 21mm, bottom: 20mm),
    header: context {
      // Read only here: as part of the page's style, it would stop sheets sharing any layout.
      let owner = read("owner")
      // Pages come apart in a scanner, so each page of a sheet that is no one's asks for the ID.
      if ask-id == none or here().page() <= locate(<identity>).page() { margin[#header#h(1fr)#owner] } else {
        place(bottom + right, dx: -2mm, dy: 2.5mm, frame("student", 50mm, 9mm))
        pad(right: 54mm, margin[#header · #owner#h(1fr)#box(ask-id)])
      }
    },
    footer: context align(right, margin(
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
  let cells = cells.pos()
  // A long table repeats its first row on each page, and a tagged one names it as the header.
  if headed and (long or large) {
    let header = if large { table.header } else { grid.header }
    cells = (header(..cells.slice(0, aligns.len())), ..cells.slice(aligns.len()))
  }
  let body = (if large { table } else { grid })(
    columns: aligns.len(),
    rows: if large { auto } else { rows },
    align: aligns,
    stroke: .5pt + luma(70),
    inset: (x: if wide or large { .45em } else { .8em }, y: .41em),
    fill: (x, y) => if (headed and y == 0) or (stub and x == 0) { luma(238) },
    ..cells,
  )
  align(center, block(breakable: long or large, if wide {
    layout(room => fitted(body, room: room.width))
  } else { body }))
}

#let picture(svg, caption, description) = align(center, block(breakable: false, {
  image(bytes(svg), format: "svg", ..if large { (width: 90%, alt: description) })
  if caption != "" { block(above: .5em, text(sized(9.5pt), style: "italic", caption)) }
}))

// ---- The first page

#let emblem(logo) = image(logo, width: 28mm, height: 19mm, fit: "contain")

#let masthead(logo, institution, programme, course, title, subtitle, facts) = {
  let names = align(center, {
    set par(spacing: .8em)
    if institution != "" { par(text(sized(13pt), smallcaps(institution))) }
    for line in (programme, course).filter(line => line != "") { par(text(sized(11.5pt), line)) }
    titled(1, block(spacing: .8em, text(sized(16pt), weight: "bold", title)))
    if subtitle != "" { par(text(sized(12pt), subtitle)) }
  })
  if logo == none { names } else {
    grid(columns: (28mm, 1fr, 28mm), column-gutter: 3mm, align: horizon, emblem(logo), names)
  }
  if facts != () {
    align(center, facts.map(((name, value)) => box[#bold(name + ":") #value]).join(h(1.5em, weak: true)))
  }
}

#let identity(..fields) = [#block(above: 1.1em, grid(
  columns: fields.pos().map(((key, ..)) => if large { 1fr } else { (name: 2.4fr, student: 1.5fr).at(key, default: 1fr) }).slice(0, if large { 2 } else { none }),
  column-gutter: 3mm,
  row-gutter: 3mm,
  ..fields.pos().map(((key, name, value)) => {
    block(below: 1.3mm, small(name))
    if value == "" { frame(key, 100%, if large { 11mm } else { 9mm }) } else {
      block(width: 100%, spacing: 0pt, stroke: ink, inset: (x: .5em, y: 3.15mm), text(sized(11pt), value))
    }
  }),
))<identity>]

#let instructions(title, body) = block(width: 100%, stroke: (bottom: ink), inset: (bottom: .8em), {
  set text(sized(9.5pt))
  set enum(indent: 0pt, spacing: .6em)
  titled(2, block(below: .7em, bold(title)))
  body
})

// ---- Questions

#let section(title, body) = block(sticky: true, above: 1.6em, below: 1em, width: 100%, {
  if title != "" {
    block(width: 100%, fill: luma(232), inset: .55em, titled(1, text(sized(12pt), weight: "bold", title)))
  }
  body
})

// Two tags are columns, and one is inline.
#let question(name, title, marks, tags, is-sub) = block(
  sticky: true, above: if is-sub { 1.3em } else { 1.9em }, below: .9em, width: 100%,
  titled(if is-sub { 3 } else { 2 }, {
    text(sized(if is-sub { 10.5pt } else { 11.5pt }))[#bold(name)#h(.8em)#title]
    set text(sized(9.5pt))
    flush({
      if tags.len() == 1 { tags.first() + h(.8em) }
      if marks != "" { "[" + marks + "]" }
      if tags.len() > 1 { for tag in tags { box(width: 3.2em, align(right, tag)) } }
    })
  }),
)

#let either-or(word) = block(sticky: true, width: 100%, above: 1em, below: 1em, align(center, bold(word)))

// A block that stays on one page with the block after it, unless it is too long for that.
#let kept(short, body) = block(sticky: short, breakable: not short, width: 100%, below: if large { 7mm } else { 3.5mm }, body)

#let options(columns, ..pairs) = pad(left: .3em, grid(
  columns: (1.5em, 1fr) * columns,
  row-gutter: .58em,
  ..pairs.pos().map(((letter, body)) => (bold(letter), body)).flatten(),
))

// The closing words take up no room, so they can never cost a page.
#let ending(words) = place(center, dy: 4mm, text(sized(9.5pt), smallcaps(words)))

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
