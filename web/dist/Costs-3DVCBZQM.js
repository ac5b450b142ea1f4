/* The licences of the bundled packages are in licences.txt, beside this file. */
import{a}from"./chunk-X76Q4TXR.js";import"./chunk-7IQ3S4ZT.js";import"./chunk-A7RPNCLI.js";import"./chunk-Y7OQJT3H.js";import"./chunk-NP4IQ24C.js";import"./chunk-LD6DUL2V.js";export{a as Costs};
