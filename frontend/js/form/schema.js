// Reads the JSON schema of a spec, so that defaults and explanations are written once, in Python.

function resolve(node, definitions) {
  const { $ref, anyOf, oneOf, ...own } = node;
  if ($ref) return { ...resolve(definitions[$ref.split("/").pop()], definitions), ...own };
  const first = (anyOf ?? oneOf)?.[0];
  return { ...(first && resolve(first, definitions)), ...own, $defs: definitions };
}

/** The schema of an object's field, a list's item or a map's value. A union gives its first form. */
export function schemaOf(parent, name) {
  const node = parent.properties?.[name] ?? parent.items ?? parent.additionalProperties;
  if (!node) throw new Error(`${parent.title} has no field ${name}`);
  return resolve(node, parent.$defs);
}
