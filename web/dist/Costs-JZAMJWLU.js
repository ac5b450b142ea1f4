/* The licences of the bundled packages are in licences.txt, beside this file. */
import{a}from"./chunk-NVX5BRN7.js";import"./chunk-UNI2XIPR.js";import"./chunk-47PU2W4K.js";import"./chunk-C44CB4BK.js";import"./chunk-NP4IQ24C.js";import"./chunk-LD6DUL2V.js";export{a as Costs};
