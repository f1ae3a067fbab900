// A file's text. The suffix asks Vitest for it, and the attribute `with { type: 'text' }` asks esbuild.
declare module '*?raw' {
  const text: string;
  export default text;
}
