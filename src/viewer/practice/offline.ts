// The service worker of a site. It asks the network first, so that a pupil gets new homework at once.

/** `robobridge site` writes this in front. A new version makes browsers fetch all the files again. */
declare const SITE: { readonly version: string; readonly files: readonly string[] };

interface WorkerEvent extends Event {
  readonly request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

declare const self: {
  skipWaiting(): Promise<void>;
  readonly clients: { claim(): Promise<void> };
  addEventListener(name: string, listener: (event: WorkerEvent) => void): void;
};

/** One host may have several sites. */
const PREFIX = `robobridge ${location.pathname} `;
const CACHE = PREFIX + SITE.version;
const URLS = SITE.files.map((file) => new URL(file, location.href).href);

async function install(): Promise<void> {
  await (await caches.open(CACHE)).addAll(URLS.map((url) => new Request(url, { cache: 'no-cache' })));
  await self.skipWaiting();
}

async function activate(): Promise<void> {
  for (const name of await caches.keys())
    if (name.startsWith(PREFIX) && name !== CACHE) await caches.delete(name);
  await self.clients.claim();
}

async function respond(request: Request, url: string): Promise<Response> {
  const fresh = await fetch(request, { cache: 'no-cache' }).catch(() => Response.error());
  if (fresh.ok || fresh.type === 'opaqueredirect') return fresh;
  return (await caches.match(url, { cacheName: CACHE, ignoreVary: true })) ?? fresh;
}

self.addEventListener('install', (event) => event.waitUntil(install()));
self.addEventListener('activate', (event) => event.waitUntil(activate()));
self.addEventListener('fetch', (event) => {
  const url = event.request.url.replace(/[?#].*/, '').replace(/\/index\.html$/, '/');
  if (event.request.method === 'GET' && URLS.includes(url)) event.respondWith(respond(event.request, url));
});

export {};
