/* The licences of the bundled packages are in licences.txt, beside this file. */
import{a}from"./chunk-6X5RO2E3.js";import"./chunk-KR45KK6X.js";import"./chunk-NO6GHBSS.js";import"./chunk-SYUNSF7Y.js";import"./chunk-NP4IQ24C.js";import"./chunk-GK2BQLBA.js";import"./chunk-LD6DUL2V.js";export{a as Costs};
