/* The licences of the bundled packages are in licences.txt, beside this file. */
import{a}from"./chunk-MYAU2CKK.js";import"./chunk-CVGC3P7B.js";import"./chunk-F7XM632W.js";import"./chunk-GBWYYL6H.js";import"./chunk-NP4IQ24C.js";import"./chunk-LD6DUL2V.js";export{a as Costs};
