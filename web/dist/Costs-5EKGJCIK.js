/* The licences of the bundled packages are in licences.txt, beside this file. */
import{a}from"./chunk-PSAT7F6M.js";import"./chunk-AQC55KKB.js";import"./chunk-WRDC3FVT.js";import"./chunk-IBDHPJDY.js";import"./chunk-NP4IQ24C.js";import"./chunk-LD6DUL2V.js";export{a as Costs};
