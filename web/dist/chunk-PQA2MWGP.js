/* The licences of the bundled packages are in licences.txt, beside this file. */
function o(t){let r=atob(t??""),e=new Uint8Array(r.length);for(let n=0;n<e.length;n++)e[n]=r.charCodeAt(n);return e}function a(t){return btoa(Array.from(t,r=>String.fromCharCode(r)).join(""))}export{o as a,a as b};
