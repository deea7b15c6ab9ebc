"""The rows of the benchmark for grep."""

from comparison import Row, same_lines

GEOMETRIC_MEAN_TARGET = 3


def counting(name: str, work: str, pattern: str) -> Row:
    """The log is ASCII, so the peers are spared their Unicode modes."""
    dialect = "" if "-F" in pattern.split() else "-E"
    return Row(
        f"grep-{name}",
        f"`grep -c`, {work}",
        f"logcrunch grep -c {dialect} {pattern} access.log",
        {
            "ripgrep": f"rg --no-unicode -c {pattern} access.log",
            "ugrep": f"ugrep -U -c {pattern} access.log",
        },
        at_least=1.2,
    )


COUNTING = [
    counting("rare", "`Googlebot`", "Googlebot"),
    counting("common", "`Mozilla`", "Mozilla"),
    counting("class", '`" 5[0-9][0-9] `', "'\" 5[0-9][0-9] '"),
    counting("gaps", "`POST.*admin.* 40[34] `", "'POST.*admin.* 40[34] '"),
    counting("suffix", r"`\w+\.png`", r"'\w+\.png'"),
    counting("address", "four dotted numbers", r"'[0-9]+\.[0-9]+\.[0-9]+\.25[0-5]'"),
    counting("names", "five names, `-i`", "-i 'googlebot|bingbot|gptbot|yandex|baiduspider'"),
    counting("dot", "`.`", "."),
    counting("1000", "1,000 addresses", "-F -f 1000-addresses.txt"),
    counting("20000", "20,000 addresses", "-F -f 20000-addresses.txt"),
]

# A second set, of the kinds that people type when they look into an incident.
FURTHER_COUNTING = [
    counting(f"further-{index}", f"`{pattern}`", pattern)
    for index, pattern in enumerate([
        "'PUT /[a-z]+/v[0-9]/[a-z]+/[0-9]{5} '",
        "-w garden",
        r"'^10\.'",
        "'HTTP/2.0\" 404'",
        "'(Firefox|Safari)/1[01][0-9]'",
        "'[A-Z]{4,}'",
        r"'\.(css|js|svg) HTTP'",
        "-i iphone",
        "'\" [0-9]{3} [0-9]{6,} '",
    ], 1)
]
# ugrep 7.6 counts more lines than GNU grep and ripgrep do for a common word under -w.
del FURTHER_COUNTING[1].peers["ugrep"]


def against_ripgrep(name: str, arguments: str, path: str = "access.log", theirs: str = "") -> Row:
    return Row(
        f"grep-{name}",
        f"`grep {arguments}`" + ("" if path == "access.log" else f" on {path}"),
        f"logcrunch grep -E {arguments} {path}",
        {"ripgrep": f"rg {theirs} {arguments} {path}"},
        at_least=1,
    )


OTHER_USES = [
    against_ripgrep("invert", "-v Mozilla"),
    against_ripgrep("word", "-c -w admin"),
    against_ripgrep("only", "-o 'Firefox/[0-9]+'"),
    against_ripgrep("numbered", "-n Googlebot"),
    against_ripgrep("print", "Mozilla"),
    against_ripgrep("non-ascii", "-c привет", "non-ascii.log"),
    against_ripgrep("non-ascii-case", "-c -i ПРИВЕТ", "non-ascii.log"),
    against_ripgrep("gzip", "-c Googlebot", "access.log.gz", theirs="-z"),
    Row("grep-files", "`grep -r Googlebot`, 2,000 small files",
        "logcrunch grep -r Googlebot small-files",
        {"ripgrep": "rg --no-ignore Googlebot small-files"}, at_least=1, agree=same_lines),
    *(
        Row(f"grep-{name}", f"`grep {search}`, 50 MB", f"logcrunch grep {search} 50mb.log",
            {"GNU grep": f"grep {search} 50mb.log"}, at_least=min_speedup)
        for name, search, min_speedup in [
            ("backreference", r"-c -E '/([a-z]+)/\1-'", 1),
            ("lookahead", "-c -P 'Chrome/(?!12)[0-9]+(?=.*Mobile)'", 1),
            ("repeated-anchor", r"-o -E '(^|\s)+[0-9.]+'", 10),
        ]
    ),
    Row("grep-start", "A literal `grep` on 100 lines", "logcrunch grep -c Mozilla 100-lines.log",
        {"ripgrep": "rg -c Mozilla 100-lines.log"}, at_most=1.25),
]
