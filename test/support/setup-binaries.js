import { findBinaries } from './sandbox/index.js';

/** Installs the control plane once, before the files that would each want it. They read `inject('binaries')`. */
export async function setup(project) {
  project.provide('binaries', await findBinaries());
}
