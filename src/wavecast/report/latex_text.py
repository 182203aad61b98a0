"""Any text as LaTeX that prints it, with no package."""

import re
import unicodedata

_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma "
    "tau upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
_SYMBOLS = (
    "pm times leq geq approx neq infty surd | cdot to leftarrow sim in partial nabla ell div "
    "circ ast propto sum prod ll gg mu dagger langle rangle"
)
_LATEX = {
    **{character: "\\" + character for character in "#$%&_{}"},
    **{character: f"${character}$" for character in "<>|"},
    **{
        character: rf"$\{name}$"
        for characters, names in (
            ("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", _GREEK),
            ("±×≤≥≈≠∞√‖·→←∼∈∂∇ℓ÷∘∗∝∑∏≪≫µ†⟨⟩", _SYMBOLS),
        )
        for character, name in zip(characters, names.split(), strict=True)
    },
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "–": r"\textendash{}",
    "—": r"\textemdash{}",
    "−": "$-$",
    "…": r"\ldots{}",
    "§": r"$\mathsection$",
    "°": r"$^\circ$",
    "′": "$'$",
    "‘": r"\textquoteleft{}",
    "’": r"\textquoteright{}",
    "“": r"\textquotedblleft{}",
    "”": r"\textquotedblright{}",
}
_SCRIPTS = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}


def latex_text(text: str) -> str:
    """Text that plain pdfLaTeX prints as typed. A character that it lacks shows as [U+XXXX]."""
    characters = unicodedata.normalize("NFC", " ".join(text.split()))
    return re.sub("-(?=-)", "-{}", "".join(map(_latex_character, characters)))


def _latex_character(character: str) -> str:
    if character in _LATEX:
        return _LATEX[character]
    if script := _SCRIPTS.get(unicodedata.decomposition(character).partition(" ")[0]):
        return f"{script}{{{latex_text(unicodedata.normalize('NFKC', character))}}}"
    is_latin = " " <= character <= "~" or ("À" <= character <= "ÿ" and character not in "ÐÞðþ")
    return character if is_latin else f"[U+{ord(character):04X}]"
