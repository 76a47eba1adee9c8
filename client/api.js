// Requests to the daemon. URLs are relative, so that the page works under any sub-path.

const TOKEN_KEY = `relightd token ${location.pathname}`;

/** A token from a link or the dialog. It replaces the stored one only once it has been accepted. */
let offered = "";
export let wasRefused = false;

export const token = () => offered || localStorage.getItem(TOKEN_KEY);

/** @param {string} text */
export function offerToken(text) {
	// A header could not carry anything else, and every request would fail unsent.
	offered = text.replace(/[^!-~]/g, "");
}

export function forgetToken() {
	offered = "";
	localStorage.removeItem(TOKEN_KEY);
}

/** @param {string | null} sent @param {number} status of the reply */
function judgeToken(sent, status) {
	wasRefused = status === 401 && Boolean(sent);
	if (!offered || sent !== offered || status >= 500) return;
	if (status !== 401) localStorage.setItem(TOKEN_KEY, offered);
	offered = "";
}

/** A refusal, in the server's words. */
export class Problem extends Error {
	/**
	 * @param {number} status
	 * @param {string} body
	 * @param {string | null} [retryAfter]
	 */
	constructor(status, body, retryAfter) {
		super(`The server answered with status ${status}.`);
		this.status = status;
		this.retryAfter = Number(retryAfter);
		this.parameter = "";
		try {
			const { detail, parameter } = JSON.parse(body);
			this.message = detail ?? this.message;
			this.parameter = parameter;
		} catch {
			// A proxy's error page.
		}
	}
}

/**
 * The status behind a failure; 0 if the daemon was not reached.
 * @param {unknown} error
 */
export const statusOf = (error) =>
	error instanceof Problem && error.status !== 502 && error.status !== 504 ? error.status : 0;

/** @param {string} id */
export const idPath = (id) => id.split("/").map(encodeURIComponent).join("/");

/** @param {URLSearchParams} query */
export const readable = (query) => `${query}`.replace(/%2C|%2F|%3A/g, decodeURIComponent);

/** @param {URLSearchParams} query */
export const renderPath = (query) => `v1/render?${readable(query)}`;

/**
 * @param {string} path
 * @param {AbortSignal} [signal]
 * @returns {Promise<Response>}
 */
export async function request(path, signal, method = "GET") {
	const sent = token();
	const reply = await fetch(path, {
		method,
		signal,
		cache: path.startsWith("v1/render") ? "no-store" : "no-cache",
		headers: sent ? { Authorization: `Bearer ${sent}` } : {},
	});
	judgeToken(sent, reply.status);
	if (reply.ok) return reply;
	if (reply.status === 401 && token() && token() !== sent) return request(path, signal, method);
	throw new Problem(reply.status, await reply.text(), reply.headers.get("Retry-After"));
}

/** @param {string} path under v1/ @param {AbortSignal} [signal] */
export const json = async (path, signal) => (await request(`v1/${path}`, signal)).json();

/**
 * Uses XMLHttpRequest because fetch reports no upload progress.
 * @param {string} path
 * @param {Blob} file
 * @param {boolean} replace
 * @param {{onProgress?: (share: number) => void, signal?: AbortSignal}} [options]
 */
export function put(path, file, replace, { onProgress, signal } = {}) {
	return new Promise((resolve, reject) => {
		const xhr = new XMLHttpRequest();
		xhr.open("PUT", path);
		if (token()) xhr.setRequestHeader("Authorization", `Bearer ${token()}`);
		if (!replace) xhr.setRequestHeader("If-None-Match", "*");
		xhr.upload.onprogress = (event) => onProgress?.(event.loaded / event.total);
		xhr.onerror = reject;
		xhr.onabort = reject;
		signal?.addEventListener("abort", () => xhr.abort());
		xhr.onload = () =>
			xhr.status < 300 ? resolve(0) : reject(new Problem(xhr.status, xhr.response));
		xhr.send(file);
	});
}
