"""The LaTeX commands that stand for one symbol or a space."""

from qbank.render.maths.tree import Atom, Kind, Space

_SIGNS: dict[Kind, str] = {
    "letter": r"""
        \alpha α \beta β \gamma γ \delta δ \epsilon ϵ \varepsilon ε \zeta ζ \eta η \theta θ
        \vartheta ϑ \iota ι \kappa κ \lambda λ \mu μ \nu ν \xi ξ \pi π \rho ρ \varrho ϱ \sigma σ
        \tau τ \upsilon υ \phi ϕ \varphi φ \chi χ \psi ψ \omega ω \ell ℓ \partial ∂""",
    "word": r"""
        \Gamma Γ \Delta Δ \Theta Θ \Lambda Λ \Xi Ξ \Pi Π \Sigma Σ \Upsilon Υ \Phi Φ \Psi Ψ \Omega Ω
        \nabla ∇ \infty ∞ \top ⊤ \intercal ⊤ \bot ⊥ \emptyset ∅ \varnothing ∅ \forall ∀ \exists ∃
        \neg ¬ \lnot ¬ \prime ′ \dagger † \angle ∠ \checkmark ✓ \dots … \ldots … \cdots ⋯
        \vdots ⋮ \ddots ⋱ \backslash \ \% % \$ $ \# # \& & \_ _ \vert | \Vert ‖ \| ‖ | | / / ! !""",
    "large": r"\sum ∑ \prod ∏ \int ∫ \bigcup ⋃ \bigcap ⋂ \bigotimes ⨂ \bigoplus ⨁",
    "binary": r"""
        + + - − \ast ∗ * ∗ \pm ± \mp ∓ \times × \cdot ⋅ \div ÷ \circ ∘ \star ⋆ \odot ⊙ \otimes ⊗
        \oplus ⊕ \cap ∩ \cup ∪ \setminus ∖ \land ∧ \wedge ∧ \lor ∨ \vee ∨ \bullet ∙""",
    "relation": r"""
        = = < < > > : : \lt < \gt > \le ≤ \leq ≤ \ge ≥ \geq ≥ \ne ≠ \neq ≠ \ll ≪ \gg ≫ \approx ≈
        \sim ∼ \simeq ≃ \equiv ≡ \propto ∝ \coloneqq ≔ := ≔ \mid ∣ \parallel ∥ \perp ⟂ \in ∈
        \notin ∉ \subset ⊂ \subseteq ⊆ \supset ⊃ \supseteq ⊇ \to → \rightarrow → \leftarrow ←
        \gets ← \leftrightarrow ↔ \mapsto ↦ \uparrow ↑ \downarrow ↓ \Rightarrow ⇒ \Leftarrow ⇐
        \Leftrightarrow ⇔ \implies ⟹ \iff ⟺ \longrightarrow ⟶ \therefore ∴
        \prec ≺ \succ ≻ \preceq ⪯ \succeq ⪰ \cong ≅""",
    "open": r"( ( [ [ \{ { \lbrace { \langle ⟨ \lfloor ⌊ \lceil ⌈ \lvert | \lVert ‖",
    "close": r") ) ] ] \} } \rbrace } \rangle ⟩ \rfloor ⌋ \rceil ⌉ \rvert | \rVert ‖",
    "punctuation": r", , ; ; \colon :",
}
WITH_LIMITS = {"min", "max", "lim", "sup", "inf", "arg min", "arg max", "argmin", "argmax"}
_FUNCTIONS = "log ln lg exp sin cos tan sinh cosh tanh arccos arcsin arctan arg det dim Pr gcd"
_SPACES = {r"\,": 0.17, r"\:": 0.22, r"\;": 0.28, "\\ ": 0.33, "~": 0.33, r"\!": -0.17}


def _symbols() -> dict[str, Atom | Space]:
    table: dict[str, Atom | Space] = {}
    for kind, listing in _SIGNS.items():
        words = listing.split()
        for command, character in zip(words[::2], words[1::2], strict=True):
            table[command] = Atom(character, kind)
            if not character.isascii():
                table.setdefault(character, table[command])
    for name in [*_FUNCTIONS.split(), *sorted(WITH_LIMITS)]:
        table["\\" + name.replace(" ", "")] = Atom(name.replace("argm", "arg m"), "function")
    table |= {command: Space(em) for command, em in _SPACES.items()}
    return table | {r"\quad": Space(1), r"\qquad": Space(2), r"\bmod": Atom("mod", "binary")}


SYMBOLS = _symbols()
