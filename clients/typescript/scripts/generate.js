// Reads the OpenAPI document on stdin, and writes its types to the file that the argument names.
import { writeFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import { astToString, transformSchemaObject } from "openapi-typescript";

const PREFIX = "/v1/projects/{projectId}";
const HEADER = "// Generated from the OpenAPI document by `npm run generate`. Don't edit it.";

const document = await json(process.stdin);
const { schemas } = document.components;
const nameOf = (reference) => reference.split("/").at(-1);
const ctx = {
  discriminators: { objects: {}, refsHandled: [] },
  injectFooter: [],
  resolve: (reference) => schemas[nameOf(reference)],
};

/** Titles, defaults and examples would each become a comment. Only descriptions are worth one. */
function trim(schema) {
  for (const key of ["title", "default", "examples", "format", "discriminator"]) delete schema[key];
  const {
    properties = {},
    anyOf = [],
    allOf = [],
    oneOf = [],
    items,
    additionalProperties,
  } = schema;
  for (const part of [
    ...Object.values(properties),
    ...anyOf,
    ...allOf,
    ...oneOf,
    items,
    additionalProperties,
  ]) {
    if (part instanceof Object) trim(part);
  }
  excludeEachOther([...anyOf, ...oneOf]);
  return schema;
}

/** TypeScript lets one member of a union carry another's fields, which the API refuses. */
function excludeEachOther(members) {
  const forms = members
    .map((member) => member.$ref && ctx.resolve(member.$ref))
    .filter((form) => form?.additionalProperties === false);
  const fields = forms.flatMap((form) => Object.keys(form.properties));
  for (const form of forms) for (const field of fields) form.properties[field] ??= false;
}

function typeNode(schema) {
  return transformSchemaObject(schema, { ctx, path: "#" });
}

function typeOf(schema) {
  return astToString(typeNode(trim(schema)))
    .trim()
    .replaceAll(/components\["schemas"\]\["(\w+)"\]/g, "$1")
    .replaceAll(/\{\s+\[key: string\]: ([^;{]+);\s+\}/g, "Record<string, $1>")
    .replaceAll(/^ *\/\*\* @(enum \{\w+\}|constant) \*\/\n/gm, "")
    .replaceAll("@description ", "")
    .replaceAll("    ", "  ");
}

const onOneLine = (type) =>
  type
    .replaceAll(/\/\*\*.*?\*\//gs, "")
    .replaceAll(/\s+/g, " ")
    .replaceAll("; }", " }");

function declaration([name, schema]) {
  const comment = schema.description
    ? `/** ${schema.description.replaceAll(/\s+/g, " ")} */\n`
    : "";
  const type = typeOf(schema);
  // A type whose fields need no comment takes one line.
  return `${comment}export type ${name} = ${type.includes("/**") ? type : onOneLine(type)};`;
}

function parameters(operation, place) {
  const found = operation.parameters.filter(
    (each) => each.in === place && each.name !== "projectId",
  );
  const required = found.filter((each) => each.required).map((each) => each.name);
  const properties = Object.fromEntries(found.map((each) => [each.name, each.schema]));
  const type = typeOf({ type: "object", properties, required });
  return found.length ? `${place}${required.length ? "" : "?"}: ${type}` : "";
}

function body({ requestBody }) {
  if (!requestBody) return "";
  const kinds = Object.entries(requestBody.content).map(([mediaType, { schema }]) => {
    if (mediaType === "application/json") return typeOf(schema);
    return mediaType === "multipart/form-data" ? "FormData" : "Blob";
  });
  return `body${requestBody.required ? "" : "?"}: ${[...new Set(kinds)].join(" | ")}`;
}

function response({ responses }) {
  const kinds = Object.entries(responses)
    .filter(([status]) => status.startsWith("2"))
    .map(([, { content }]) => content?.["application/json"]?.schema)
    .map((schema) => (schema ? typeOf(schema) : "Response"));
  return `response: ${[...new Set(kinds)].join(" | ")}`;
}

function route(name, operation) {
  const parts = [
    parameters(operation, "path"),
    parameters(operation, "query"),
    body(operation),
    response(operation),
  ];
  return `  "${name}": ${onOneLine(`{ ${parts.filter(Boolean).join("; ")} }`)};`;
}

Object.values(schemas).forEach(trim);
const routes = Object.entries(document.paths).flatMap(([path, operations]) =>
  Object.entries(operations).map(([method, operation]) =>
    route(`${method.toUpperCase()} ${path.replace(PREFIX, "")}`, operation),
  ),
);
const lines = [
  HEADER,
  "",
  ...Object.entries(schemas).map(declaration),
  "",
  "export interface Routes {",
  ...routes.sort(),
  "}",
  "",
];
writeFileSync(process.argv[2], lines.join("\n"));
