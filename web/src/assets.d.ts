// What `bundle.js` supplies.

declare const WORKER_SOURCE: string;

declare module "*.sleec" {
  const text: string;
  export default text;
}

declare module "*.scenarios" {
  const text: string;
  export default text;
}
