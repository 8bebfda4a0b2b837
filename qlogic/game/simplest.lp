% Of several winning attacks, prefer the quantifier that is listed first, and then the first pebble.
#minimize { Q@2 : quantifier(Q); W@1 : attack(W,_,_) }.
