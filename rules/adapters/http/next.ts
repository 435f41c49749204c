import type { Adapter } from '../adapter.js';

const RENDERERS = ['default', 'generateMetadata', 'generateViewport'];

/** Route handlers are exports named after a verb, and server actions carry a pragma: neither needs Next.js. */
export const next: Adapter = {
  name: 'next',
  packages: ['next'],
  entries: [
    { kind: 'request', exports: ['default'], files: ['**/pages/api/**'], roots: ['pages'] },
    { kind: 'request', exports: ['getServerSideProps'], roots: ['pages'], label: 'page' },
    {
      kind: 'request',
      exports: RENDERERS,
      files: ['**/app/**/page.{tsx,jsx,ts,js}'],
      roots: ['app'],
      label: 'page',
    },
    {
      kind: 'request',
      exports: RENDERERS,
      files: ['**/app/**/{layout,template,default,not-found,loading,forbidden,unauthorized}.{tsx,jsx,ts,js}'],
      roots: ['app'],
      label: 'layout',
    },
    {
      kind: 'request',
      exports: ['default', 'generateImageMetadata', 'generateSitemaps'],
      files: [
        '**/app/**/{opengraph-image,twitter-image,icon,apple-icon,sitemap,robots,manifest}?([0-9]).{tsx,jsx,ts,js}',
      ],
      roots: ['app'],
      label: 'GET',
    },
    {
      kind: 'request',
      exports: ['default', 'middleware', 'proxy'],
      files: ['**/{middleware,proxy}.{ts,js}'],
    },
    {
      kind: 'background',
      exports: ['getStaticProps', 'getStaticPaths', 'generateStaticParams'],
      roots: ['app', 'pages'],
    },
    { kind: 'request', exports: ['onRequestError'], files: ['**/instrumentation.*'] },
    { kind: 'background', exports: ['register'], files: ['**/instrumentation.*'] },
  ],
  callbacks: ['after', 'unstable_after'],
};
