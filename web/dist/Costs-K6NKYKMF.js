/* The licences of the bundled packages are in licences.txt, beside this file. */
import{a}from"./chunk-HCE2QGL2.js";import"./chunk-ZRKASSO3.js";import"./chunk-NO6GHBSS.js";import"./chunk-N5NVWRLA.js";import"./chunk-NP4IQ24C.js";import"./chunk-HURA32TC.js";import"./chunk-LD6DUL2V.js";export{a as Costs};
