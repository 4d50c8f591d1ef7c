"""The same analysis as an R script, which needs no package beyond survival or glmmTMB."""

import json
import re

import numpy as np
import pandas as pd

from course.models.conditional.fit import ConditionalFit
from course.models.fit import Fit
from course.models.formulas.calls import is_flag
from course.models.formulas.columns import NUMBER, Groups, read_column
from course.models.formulas.dates import date_width
from course.models.formulas.syntax import UNSPACED, Node, name_node, parse
from course.tables import R_SUFFIXES
from course.teaching.report.study import Study

RESERVED = {"if", "else", "repeat", "while", "function", "for", "in", "next", "break", "NULL", "NA"}
RESERVED |= {"NaN", "NA_integer_", "NA_real_", "NA_character_"}
STATISTICS = {"mean", "median", "min", "max", "sd"}
READERS = {"read.csv": (",", "."), "read.csv2": (";", ","), "read.delim": ("\t", ".")}


def r_script(study: Study, fit: Fit) -> tuple[str, str | None]:
    """The script and, if R cannot read the file as it is, Python that first saves a tidy copy."""
    design, name = fit.design, study.file.name
    keywords = [value for key, value in fit.keywords.items() if key != "strata"]
    named = [*parse(fit.formula).names(), *design.predictors, *keywords]
    named += fit.strata if isinstance(fit, ConditionalFit) else []
    table = design.table[[column for column in dict.fromkeys(named) if column in design.table]]
    tidying = None
    if study.file.suffix.lower() == ".rds":
        lines = [f"d <- as.data.frame(readRDS({_string(name)}))"]
    elif study.file.suffix.lower() in R_SUFFIXES:
        which = _string(study.sheet) if study.sheet else 1
        lines = [
            f"d <- as.data.frame(Filter(is.data.frame, mget(load({_string(name)})))[[{which}]])"
        ]
    else:
        reader, nameless = _reader(study, table)
        if not reader:
            reader, name = "read.csv", f"{study.file.stem}-tidy.csv"
            options = "".join(f", {key}={value!r}" for key, value in study.reading.items())
            tidying = (
                f"from course import read_table\n\ntable = read_table({study.file.name!r}{options})"
                f"\ntable.to_csv({name!r}, index=False, mode='x')"
            )
        lines = [_reading(reader, name, table)]
        lines += ["d <- d[nzchar(names(d))]  # a column with no name would stop the fit"] * nameless
    lines += _factors(fit)
    lines += _conditional(fit) if isinstance(fit, ConditionalFit) else _binomial(fit)
    return "\n".join(lines), tidying


def _reader(study: Study, table: pd.DataFrame) -> tuple[str | None, bool]:
    """The R function that reads these columns as we did, and whether any other has no name.

    pandas stands in for R, with each function's settings.
    """
    for reader, (separator, decimal) in READERS.items():
        try:
            plain = pd.read_csv(
                study.file,
                sep=separator,
                decimal=decimal,
                keep_default_na=False,
                na_values=["NA", ""],
                dtype=dict.fromkeys(_codes(table), str),
                low_memory=False,
            )
        except ValueError:
            continue
        texts = plain.select_dtypes(exclude=["number", "bool"])
        if (
            len(plain) == len(table)
            and all(name in plain and _same(plain, table, name) for name in table.columns)
            # R takes an inch mark for the start of a quotation.
            and not any('"' in str(cell) for name in texts for cell in texts[name].unique())
        ):
            return reader, any(name.startswith("Unnamed: ") for name in plain.columns)
    return None, False


def _same(first: pd.DataFrame, second: pd.DataFrame, name: str) -> bool:
    ours, theirs = read_column(first, name), read_column(second, name)
    if isinstance(ours, Groups) and isinstance(theirs, Groups):
        return ours.levels == theirs.levels and np.array_equal(ours.codes, theirs.codes)
    if isinstance(ours, Groups) or isinstance(theirs, Groups):
        return False
    return np.allclose(ours, theirs, rtol=1e-12, atol=0, equal_nan=True)


def _codes(table: pd.DataFrame) -> list[str]:
    """Text columns that R would take for numbers, such as tags like 007."""
    columns = {name: read_column(table, name) for name in table.columns}
    return [
        name
        for name, values in columns.items()
        if isinstance(values, Groups) and all(map(NUMBER.fullmatch, values.levels))
    ]


def _reading(reader: str, name: str, table: pd.DataFrame) -> str:
    codes = ", ".join(f'{_name(column)} = "character"' for column in _codes(table))
    settings = 'check.names = FALSE, na.strings = c("NA", ""), fileEncoding = "UTF-8-BOM"'
    settings += f",\n  colClasses = c({codes})" if codes else ""
    return f"d <- {reader}({_string(name)},\n  {settings})"


def _factors(fit: Fit) -> list[str]:
    """Spell out each text column's levels, since R's order for them depends on the locale."""
    design, lines = fit.design, []
    random = [node for term in design.formula.random for node in term.formula.variables]
    others = [
        n for node in [design.formula.response, *random] for n in design.variables.columns_in(node)
    ]
    for name in dict.fromkeys([*others, *design.predictors]):
        values = design.kept(design.variables.column(name))
        if isinstance(values, Groups):
            column, levels = f"d${_name(name)}", ", ".join(map(_string, values.seen()))
            made = f"factor({column}, levels = c({levels}))"
            lines.append(f"{column} <- {f'as.logical({column})' if is_flag(values) else made}")
    return lines


def _binomial(fit: Fit) -> list[str]:
    left = _in_r(fit.design.formula.response, fit)
    given = {keyword: _name(column) for keyword, column in fit.keywords.items()}
    if "trials" in given:
        bracketed = f"({left})" if fit.design.formula.response.kind == "operator" else left
        left = f"cbind({left}, {given['trials']} - {bracketed})"
    settings = [f"{key} = {given[key]}" for key in ("weights", "offset") if key in given]
    if "weights" in given:  # R's own start sends it astray when the weights are large
        settings.append("mustart = rep(0.3, nrow(d)), control = list(epsilon = 1e-12, maxit = 100)")
    if "cluster" in given:
        settings.append(f"subset = !is.na({given['cluster']})")
    arguments = ",\n  ".join([f"{left} ~ {_right(fit)}", "family = binomial, data = d", *settings])
    lines = [f"fit <- glm({arguments})"]
    if "cluster" not in given:
        return [*lines, "summary(fit)"]
    return [
        *lines,
        "",
        "# Standard errors that allow for the clusters",
        "x <- model.matrix(fit)",
        f"cluster <- d[rownames(x), {_string(fit.keywords['cluster'])}]",
        "scores <- rowsum(x * weights(fit) * (fit$y - fitted(fit)), cluster)",
        "g <- sum(rowsum(weights(fit), cluster) > 0)",
        "se <- sqrt(diag(crossprod(scores %*% vcov(fit))) * g / (g - 1))",
        "cbind(estimate = coef(fit), se)",
    ]


def _conditional(fit: ConditionalFit) -> list[str]:
    response, y, random = (
        fit.design.formula.response,
        fit.design.response,
        fit.design.formula.random,
    )
    left, strata = _in_r(response, fit), ", ".join(map(_name, fit.strata))
    if isinstance(y, Groups) and not is_flag(y):
        left = f"{left} == {_string(y.seen()[-1])}"
    if not random:
        formula = f"{left} ~ {_right(fit)} + strata({strata})"
        return ["library(survival)", f"fit <- clogit({formula}, data = d)", "summary(fit)"]
    slopes = "".join(
        f" + (0 + {':'.join(_numeric(node, fit) for node in term.formula.terms[0])} | "
        f"{_name(term.group)})"
        for term in random
    )
    columns = ", ".join(f"d${_name(column)}" for column in fit.strata)
    several = ["# With several cases in a stratum, this is only an approximation."]
    return [
        "",
        "# The Poisson form: an intercept for each stratum, with their variance fixed at 1e6.",
        *several * (fit.n_events > fit.n_strata),
        "library(glmmTMB)",
        f"d$.stratum <- interaction({columns}, drop = TRUE)",
        f"fit <- glmmTMB(as.numeric({left}) ~ {_right(fit)} + (1 | .stratum){slopes},",
        "  family = poisson, data = d,",
        f"  map = list(theta = factor(c(NA, seq_len({len(random)})))),",
        f"  start = list(theta = c(log(1e3), rep(0, {len(random)}))))",
        "summary(fit)",
    ]


def _numeric(node: Node, fit: Fit) -> str:
    """A random slope's variable. R would give true and false a slope each."""
    values = fit.design.variables(node)
    if not isinstance(values, Groups):
        return _in_r(node, fit)
    return f"as.numeric({_in_r(node, fit)} == {_string(values.seen()[-1])})"


def _right(fit: Fit) -> str:
    """The fixed part of the formula: as it was typed, unless something must be taken out of it."""
    formula = fit.design.formula
    typed = parse(formula.text).args[1]
    if not (formula.strata or formula.random or "." in typed.names()):
        return _in_r(typed, fit)
    terms = [":".join(_in_r(node, fit) for node in term) for term in formula.terms]
    terms += [_in_r(node, fit) for node in formula.offsets]
    if not (formula.intercept or isinstance(fit, ConditionalFit)):
        terms.insert(0, "0")
    return " - ".join([" + ".join(terms) or "1", *(_in_r(node, fit) for node in formula.removed)])


def _in_r(node: Node, fit: Fit) -> str:
    """A piece of a formula, with what R needs added where it is stricter than we are."""
    if node.kind == "name":
        if not fit.design.variables.is_constant(node.value):
            return _name(node.value)
        return node.value.upper() if node.value in ("True", "False") else node.value
    if node.kind in ("number", "string"):
        return node.text if node.kind == "number" else _string(node.value)
    args = [_in_r(arg, fit) for arg in node.args]
    if node.kind == "bracket":
        return f"({args[0]})"
    if node.kind == "operator":
        gap = "" if node.value in UNSPACED else " "
        return gap.join([args[0], node.value, args[1]]) if args[1:] else node.value + args[0]
    columns = fit.design.variables.columns_in(node.args[0])
    gaps = fit.design.table[columns].isna().any(axis=None)
    if node.value == "relevel" and not isinstance(fit.design.variables(node.args[0]), Groups):
        args = [f"factor({args[0]})", _string(re.sub('^"|"$', "", args[1]))]
    if node.value == "as.Date" and args[1:] and (width := date_width(node.args[1].value)):
        args[0] = f'sprintf("%0{width}d", as.integer(as.character({args[0]})))'
    args = [f"{key} = {arg}" if key else arg for key, arg in zip(node.keywords, args, strict=True)]
    if gaps and node.value in STATISTICS:
        args = [args[0], "na.rm = TRUE"]
    if gaps and node.value == "poly" and "raw" not in node.keywords:
        known = ", ".join([f"na.omit({args[0]})", *args[1:]])
        args.append(f'coefs = attr(poly({known}), "coefs")')
    call = f"{node.value}({', '.join(args)})"
    return f"as.numeric({call})" if node.value == "as.Date" else call  # R does few sums on dates


def _name(column: str) -> str:
    plain = name_node(column).text == column and column.isascii() and column not in RESERVED
    return column if plain else "`" + re.sub(r"([`\\])", r"\\\1", column) + "`"


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # R escapes as JSON does
