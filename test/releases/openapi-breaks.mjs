const LOWER_BOUNDS = ["minimum", "exclusiveMinimum", "minLength", "minItems"];
const UPPER_BOUNDS = ["maximum", "exclusiveMaximum", "maxLength", "maxItems"];

/** A schema's alternatives, with references followed, `allOf` merged, and one type each. */
function branches(schema, document) {
  if (schema.$ref) return branches(document.components.schemas[schema.$ref.split("/").at(-1)], document);
  const union = schema.anyOf ?? schema.oneOf;
  if (union) return union.flatMap((branch) => branches(branch, document));
  if (schema.allOf) {
    const combine = (merged, part) =>
      merged.flatMap((left) =>
        branches(part, document).flatMap((right) => {
          if (left.type && right.type && left.type !== right.type) return right.type === "null" ? right : [];
          const properties = { ...left.properties, ...right.properties };
          return {
            ...left,
            ...right,
            properties,
            required: [...(left.required ?? []), ...(right.required ?? [])],
          };
        }),
      );
    return schema.allOf.reduce(combine, [{}]);
  }
  return Array.isArray(schema.type) ? schema.type.map((type) => ({ ...schema, type })) : [schema];
}

class Comparison {
  constructor(released, current) {
    this.released = released;
    this.current = current;
    this.faultsOfNamed = new Map();
  }

  /** `sent` is true for what a client sends, and false for what it reads. */
  schema(was, is, sent, at) {
    if (!was.$ref || !is.$ref) return this.alternatives(was, is, sent, at);
    // Nearly every route holds the same few named schemas.
    const pair = `${was.$ref} ${is.$ref} ${sent}`;
    if (!this.faultsOfNamed.has(pair)) this.faultsOfNamed.set(pair, this.alternatives(was, is, sent, ""));
    return this.faultsOfNamed.get(pair).map((fault) => at + fault);
  }

  alternatives(was, is, sent, at) {
    const [before, after] = [branches(was, this.released), branches(is, this.current)];
    const nearest = (branch) =>
      after
        .map((candidate) => this.branch(branch, candidate, sent, at))
        .sort((a, b) => a.length - b.length)[0];
    const known = before.some(({ type }) => !type) ? null : before.map(({ type }) => type);
    const surprises = sent || !known ? [] : after.filter(({ type }) => !known.includes(type));
    return [
      ...before.flatMap(nearest),
      ...surprises.map(({ type }) => `${at} may now be ${type ?? "anything"}`),
    ];
  }

  branch(was, is, sent, at) {
    const widened = !is.type || (was.type === "integer" && is.type === "number");
    if (was.type !== is.type && !(sent ? widened : !was.type))
      return [`${at} is no longer ${was.type ?? "anything"}`];
    const faults = [];
    const [wasValues, isValues] = [was, is].map(
      (schema) => schema.enum ?? ("const" in schema ? [schema.const] : null),
    );
    if (isValues && wasValues)
      faults.push(
        ...wasValues
          .filter((value) => !isValues.includes(value))
          .map((value) => `${at} lost the value ${value}`),
      );
    if (sent && isValues && !wasValues) faults.push(`${at} takes only some values now`);
    if (sent) faults.push(...narrowings(was, is).map((keyword) => `${at} narrowed its ${keyword}`));
    for (const [name, property] of Object.entries(was.properties ?? {})) {
      const now = is.properties?.[name];
      faults.push(...(now ? this.schema(property, now, sent, `${at}.${name}`) : [`${at}.${name} is gone`]));
    }
    const [needed, given] = sent ? [is.required, was.required] : [was.required, is.required];
    for (const name of (needed ?? []).filter((name) => !given?.includes(name))) {
      faults.push(`${at}.${name} is ${sent ? "now required" : "no longer always there"}`);
    }
    for (const part of ["items", "additionalProperties"]) {
      if (was[part] && is[part]) faults.push(...this.schema(was[part], is[part], sent, `${at}[]`));
    }
    return faults;
  }

  content(was, is, sent, at) {
    return Object.entries(was?.content ?? {}).flatMap(([type, { schema }]) =>
      is?.content?.[type]
        ? this.schema(schema, is.content[type].schema, sent, at)
        : `${at} is no longer ${type}`,
    );
  }

  operation(was, is, at) {
    if (!is) return [`${at} is gone`];
    const find = ({ parameters = [] }, { name, in: place }) =>
      parameters.find((other) => other.name === name && other.in === place);
    return [
      ...(was.operationId && was.operationId !== is.operationId
        ? [`${at} is no longer ${was.operationId}`]
        : []),
      ...(was.security.length === 0 && is.security.length > 0 ? [`${at} now needs a credential`] : []),
      ...(was.parameters ?? []).flatMap((parameter) => {
        const now = find(is, parameter);
        const where = `${at} ${parameter.name}`;
        return now ? this.schema(parameter.schema, now.schema, true, where) : `${where} is gone`;
      }),
      ...(is.parameters ?? [])
        .filter((now) => now.required && !find(was, now)?.required)
        .map(({ name }) => `${at} ${name} is now required`),
      ...this.content(was.requestBody, is.requestBody, true, `${at} body`),
      ...Object.entries(was.responses).flatMap(([status, reply]) =>
        this.content(reply, is.responses[status], false, `${at} ${status}`),
      ),
    ];
  }
}

function narrowings(was, is) {
  return [
    ...LOWER_BOUNDS.filter((bound) => is[bound] > (was[bound] ?? Number.NEGATIVE_INFINITY)),
    ...UPPER_BOUNDS.filter((bound) => is[bound] < (was[bound] ?? Number.POSITIVE_INFINITY)),
    ...["pattern", "format"].filter((keyword) => is[keyword] && is[keyword] !== was[keyword]),
    ...(is.additionalProperties === false && was.additionalProperties !== false
      ? ["additionalProperties"]
      : []),
  ];
}

/** Each way in which a program written against the released OpenAPI document could break on the current one. */
export function findBreaks(released, current) {
  const comparison = new Comparison(released, current);
  return Object.entries(released.paths).flatMap(([path, operations]) =>
    Object.entries(operations).flatMap(([method, operation]) =>
      comparison.operation(operation, current.paths[path]?.[method], `${method.toUpperCase()} ${path}`),
    ),
  );
}
