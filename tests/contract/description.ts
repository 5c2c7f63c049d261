// Validates JSON values against the schemas of one of GitHub's OpenAPI descriptions.
import { readFileSync } from "node:fs";
import { Ajv, type ValidateFunction } from "ajv";
import formats from "ajv-formats";

export interface Schema {
  $ref?: string;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  allOf?: Schema[];
  anyOf?: Schema[];
}

export interface Parameter {
  $ref?: string;
  name: string;
  in: string;
  required?: boolean;
  schema: Schema;
  "x-multi-segment"?: boolean;
}

export interface Body {
  $ref?: string;
  required?: boolean;
  content?: Record<string, { schema: Schema }>;
}

export interface Operation {
  operationId: string;
  parameters?: Parameter[];
  requestBody?: Body;
  responses: Record<string, Body>;
}

interface Document {
  paths: Record<string, Record<string, Operation>>;
  webhooks: Record<string, { post: Operation }>;
  components: Record<string, Record<string, unknown>>;
}

/** Rewrites OpenAPI's `nullable` as JSON Schema, and `oneOf` as `anyOf`, since GitHub's alternatives overlap. */
function convertSchema(node: Record<string, unknown>, allowsOmittedFields: boolean): object {
  if (allowsOmittedFields && Array.isArray(node.required)) delete node.required;
  const { oneOf, nullable, discriminator: _discriminator, ...rest } = node;
  const schema = oneOf ? { ...rest, anyOf: oneOf } : rest;
  return nullable === true ? { anyOf: [schema, { type: "null" }] } : schema;
}

export class Description {
  readonly document: Document;
  readonly #ajv = new Ajv({ strict: false, allErrors: true, logger: false, inlineRefs: false, validateSchema: false });
  readonly #validators = new Map<Schema, ValidateFunction>();

  /** With `allowsOmittedFields`, a value may lack properties that its schema requires. */
  constructor(packageName: string, allowsOmittedFields: boolean) {
    const file = `${import.meta.dirname}/node_modules/${packageName}/generated/api.github.com.json`;
    this.document = JSON.parse(readFileSync(file, "utf8"), (key, value) => {
      if (key === "$ref") return `github${value}`;
      const isObject = value !== null && typeof value === "object" && !Array.isArray(value);
      return isObject && key !== "properties" ? convertSchema(value, allowsOmittedFields) : value;
    });
    formats.default(this.#ajv);
    this.#ajv.addSchema({ components: { schemas: this.document.components.schemas } }, "github");
  }

  resolveReference<Node extends { $ref?: string }>(node: Node): Node {
    const [section, name] = node.$ref?.split("/").slice(-2) ?? [];
    return name ? (this.document.components[section][name] as Node) : node;
  }

  /** Returns one message for each invalid value, and for each property that `schema` does not declare. */
  listErrors(schema: Schema, value: unknown): string[] {
    const validate = this.#validators.getOrInsertComputed(schema, () => this.#ajv.compile(schema));
    // A failed `anyOf` repeats the errors of its alternatives.
    const errors = validate(value) ? [] : (validate.errors ?? []).filter((error) => error.keyword !== "anyOf");
    return [
      ...errors.map((error) => `${error.instancePath.replaceAll(/\/\d+/g, "")} ${error.message}`),
      ...this.#listUndeclaredProperties([schema], value, ""),
    ];
  }

  #listAlternatives(reference: Schema): Schema[] {
    const schema = this.resolveReference(reference);
    const parts = [...(schema.allOf ?? []), ...(schema.anyOf ?? [])];
    return [schema, ...parts.flatMap((part) => this.#listAlternatives(part))];
  }

  #listUndeclaredProperties(schemas: Schema[], value: unknown, path: string): string[] {
    if (value === null || typeof value !== "object") return [];
    const alternatives = schemas.flatMap((schema) => this.#listAlternatives(schema));
    if (Array.isArray(value)) {
      const itemSchemas = alternatives.flatMap((schema) => schema.items ?? []);
      return value.flatMap((item) => this.#listUndeclaredProperties(itemSchemas, item, path));
    }
    const isClosed =
      alternatives.some((schema) => schema.properties) && !alternatives.some((schema) => schema.additionalProperties);
    return Object.entries(value).flatMap(([name, member]) => {
      const memberSchemas = alternatives.flatMap((schema) => schema.properties?.[name] ?? []);
      return isClosed && memberSchemas.length === 0
        ? [`${path}/${name} is not declared`]
        : this.#listUndeclaredProperties(memberSchemas, member, `${path}/${name}`);
    });
  }
}
