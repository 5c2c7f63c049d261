// Validates the entries of the fake server's traffic log (tests/fake_github/traffic_log.h).
import { type Body, Description, type Operation, type Parameter } from "./description.ts";

export interface Exchange {
  method: string;
  target: string;
  isFromService: boolean;
  body: string;
  /** Absent for an injected fault, and for a raw file. */
  response?: { status: number; body: string };
}

export interface Webhook {
  event: string;
  body: string;
}

// The fake server omits the fields that the service does not read, but a request has to be complete.
const requests = new Description("@octokit/openapi", false);
const responses = new Description("@octokit/openapi", true);
const webhooks = new Description("@octokit/openapi-webhooks", true);

function listParameters(operation: Operation): Parameter[] {
  return (operation.parameters ?? []).map((parameter) => requests.resolveReference(parameter));
}

/** A template with more literal text comes first, so that `issues/comments` precedes `issues/{issue_number}`. */
const routes = Object.entries(requests.document.paths)
  .flatMap(([template, operations]) =>
    Object.entries(operations).map(([method, operation]) => {
      const parameters = listParameters(operation);
      const source = template.replaceAll(/\{(.*?)\}/g, (_, name) =>
        parameters.find((parameter) => parameter.name === name)?.["x-multi-segment"] ? ".+" : "[^/]+",
      );
      const literalSize = template.replaceAll(/\{.*?\}/g, "").length;
      return { template, method, operation, parameters, literalSize, pattern: new RegExp(`^${source}$`) };
    }),
  )
  .toSorted((left, right) => right.literalSize - left.literalSize);

function listBodyErrors(description: Description, body: Body, text: string): string[] {
  const schema = description.resolveReference(body).content?.["application/json"]?.schema;
  if (text === "") return body.required ? ["the body is missing"] : [];
  return schema ? description.listErrors(schema, JSON.parse(text)) : text === "{}" ? [] : ["no body is declared"];
}

function listQueryErrors(parameters: Parameter[], query: URLSearchParams): string[] {
  return [...query].flatMap(([name, text]) => {
    const schema = parameters.find((parameter) => parameter.name === name && parameter.in === "query")?.schema;
    if (!schema) return [`?${name} is not declared`];
    const errors = requests.listErrors(schema, text);
    const isValidNumber = /^\d+$/.test(text) && requests.listErrors(schema, Number(text)).length === 0;
    return isValidNumber ? [] : errors.map((error) => `?${name}${error}`);
  });
}

/** GitHub documents its error statuses only in part, so an error's body is validated against the generic schema. */
const errorSchemas = ["basic-error", "validation-error"].map((name) => ({ $ref: `github#/components/schemas/${name}` }));
const genericError: Body = { content: { "application/json": { schema: { allOf: errorSchemas } } } };

export function listExchangeErrors({ method, target, isFromService, body, response }: Exchange): string[] {
  const url = new URL(target.replace(/^\/api(\/v3)?/, ""), "http://localhost");
  if (url.pathname === "/graphql") return [];
  // A renamed repository redirects to its id.
  const path = url.pathname.replace(/^\/repositories\/\d+/, "/repos/owner/name");
  const route = routes.find((candidate) => candidate.method === method.toLowerCase() && candidate.pattern.test(path));
  if (!route) return isFromService ? [`${method} ${path} is not an endpoint`] : [];

  const errors: string[] = [];
  if (isFromService) {
    const bodyErrors = listBodyErrors(requests, route.operation.requestBody ?? {}, body);
    errors.push(...[...listQueryErrors(route.parameters, url.searchParams), ...bodyErrors].map((e) => `request ${e}`));
  }
  if (response && response.status !== 304) {
    const declared = responses.document.paths[route.template][route.method].responses[response.status];
    const expected = response.status >= 300 ? genericError : declared;
    const bodyErrors = expected ? listBodyErrors(responses, expected, response.body) : ["is not declared"];
    errors.push(...bodyErrors.map((error) => `response ${response.status} ${error}`));
  }
  return errors.map((error) => `${method} ${route.template}: ${error}`);
}

export function listWebhookErrors({ event, body }: Webhook): string[] {
  const { action } = JSON.parse(body);
  const name = (action ? `${event}-${action}` : event).replaceAll("_", "-");
  const declared = webhooks.document.webhooks[name]?.post.requestBody;
  const errors = declared ? listBodyErrors(webhooks, declared, body) : ["is not declared"];
  return errors.map((error) => `webhook ${name}: ${error}`);
}
