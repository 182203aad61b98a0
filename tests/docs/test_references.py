"""The manual's links, and the files of the repository that it names."""

import re

# The reader writes these, and a page that does so begins the block with the name.
WRITTEN = re.compile(r"^# (config/\S+)$", re.MULTILINE)
OURS = re.compile(
    r"(?<![\w/.-])(?:\.ci|benchmarks|config|drills|examples|profiles|src|tests|workflow)/[\w./-]*"
)
# Paths that look like ours, but are not.
FOREIGN = {
    "examples/models",  # in the repository that holds the benchmark velocity models
}


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)$", page.prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere(page, pages):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]*)\)", page.prose):
        file, _, anchor = link.partition("#")
        path = (page.path.parent / file).resolve() if file else page.path
        if not path.exists() or (anchor and anchor not in anchors(pages[path])):
            broken.append(link)
    assert broken == []


def test_every_named_file_of_the_repository_exists(page, repository):
    named = {name.rstrip(".") for name in OURS.findall(page.text)}
    named -= FOREIGN | set(WRITTEN.findall(page.text))
    assert [name for name in named if not (repository / name).exists()] == []


def test_the_example_network_is_shown_as_it_is(pages, repository):
    shown = [block.text for block in pages[repository / "docs/own-network.md"].blocks]
    assert (repository / "examples/my_net.py").read_text() in shown


def test_the_readme_lists_every_page(pages, repository):
    readme = pages.pop(repository / "README.md").text
    assert [path for path in pages if f"]({path.relative_to(repository)})" not in readme] == []
