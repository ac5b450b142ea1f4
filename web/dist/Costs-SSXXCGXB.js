/* The licences of the bundled packages are in licences.txt, beside this file. */
import{a}from"./chunk-PWMENINW.js";import"./chunk-R5E6T52G.js";import"./chunk-NO6GHBSS.js";import"./chunk-W7Y5TV64.js";import"./chunk-NP4IQ24C.js";import"./chunk-LPNVJGE4.js";import"./chunk-LD6DUL2V.js";export{a as Costs};
