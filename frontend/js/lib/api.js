// Calls to the REST API. The session is a cookie, so no token ever passes through here.

export const API = "/api/v1";
export const SIGNED_OUT = "survalid:signed-out";
export const CHANGED = "survalid:changed";
const UNREACHABLE = "The server is not answering. Check that Survalid is still running.";
const UNSENT =
  "The files could not be sent. If you have saved one since choosing it, choose it again. " +
  "Otherwise one may be too large, or the server may have stopped.";

/** A refusal: `message` is fit to show, and `errors` lists `{field, message}`. */
class Problem extends Error {
  constructor(status, { detail, errors = [] }) {
    super(detail);
    Object.assign(this, { status, errors });
  }
}

/** A path with a query, leaving out what is empty. */
export function withQuery(path, query) {
  const given = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

function refusal(path, status, body) {
  if (status === 401 && path !== "/session") dispatchEvent(new Event(SIGNED_OUT));
  // A proxy's error page has no problem details.
  const fallback = status ? `The server answered with error ${status}.` : UNREACHABLE;
  return new Problem(status, body?.detail ? body : { detail: fallback });
}

export async function call(method, path, body, signal) {
  const headers = body === undefined ? {} : { "Content-Type": "application/json" };
  let response;
  try {
    response = await fetch(API + path, { method, headers, body: JSON.stringify(body), signal });
    if (response.ok && method !== "GET") dispatchEvent(new Event(CHANGED));
    if (response.ok) return response.status === 204 ? null : await response.json();
  } catch {
    throw refusal(path, 0);
  }
  throw refusal(path, response.status, await response.json().catch(() => null));
}

/** Post a form, telling `onProgress` the share that is sent: `fetch` cannot. */
export function upload(path, form, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", API + path);
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onloadend = () => {
      if (request.status === 201) resolve(request.response);
      else
        reject(
          refusal(path, request.status, request.status ? request.response : { detail: UNSENT }),
        );
    };
    request.send(form);
  });
}
