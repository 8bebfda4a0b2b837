% A model on given worlds in which a formula holds at world 0.
%
% Input: world/1 (0..n-1), relation/1, root/1, and for each subformula F one of
%   atom(F), top(F), op(F,O) with O among neg, and, or, implies, iff,
%   modal(F,R,S): the decision diagram at S gives its value, over the relation R, `any` or `all`.
% child(F,I,G): G is operand I of F. false has no fact.
% decision(S,Q,V,No,Yes): node S asks whether V is a successor (Q = edge) or satisfies operand Q.
%   The leaves are 0 and 1.
% radius(D): the formula sees only D steps from world 0. It is absent if the formula has @*.
#defined relation/1. #defined atom/1. #defined top/1. #defined op/2. #defined modal/3.
#defined child/3. #defined decision/5. #defined radius/1.

% Generate
{ edge(R,W,V) } :- relation(R), world(W), world(V).
{ holds(F,W) } :- atom(F), world(W).

% Define. needed(F,W): the value of F at W can matter.
needed(F,0) :- root(F).
needed(G,W) :- needed(F,W), op(F,_), child(F,_,G).
needed(G,V) :- modal(F,_,_), child(F,_,G), world(V).

operand(F,I,W) :- child(F,I,G), holds(G,W).
holds(F,W) :- needed(F,W), top(F).
holds(F,W) :- needed(F,W), op(F,(neg;implies)), not operand(F,0,W).
holds(F,W) :- needed(F,W), op(F,(and;iff)), operand(F,0,W), operand(F,1,W).
holds(F,W) :- needed(F,W), op(F,or), operand(F,0,W).
holds(F,W) :- needed(F,W), op(F,(or;implies)), operand(F,1,W).
holds(F,W) :- needed(F,W), op(F,iff), not operand(F,0,W), not operand(F,1,W).
holds(F,W) :- modal(F,_,S), accepts(F,W,S).

sees(R,W,V) :- edge(R,W,V).
sees(any,W,V) :- edge(_,W,V).
sees(all,W,V) :- world(W), world(V).

% accepts(F,W,S): from node S, the answers about F at W lead to the leaf 1.
within(F,S) :- modal(F,_,S).
within(F,(No;Yes)) :- within(F,S), decision(S,_,_,No,Yes).
yes(F,W,edge,V) :- modal(F,R,_), needed(F,W), sees(R,W,V).
yes(F,W,I,V) :- modal(F,_,_), needed(F,W), operand(F,I,V).
accepts(F,W,1) :- modal(F,_,_), needed(F,W).
accepts(F,W,S) :- within(F,S), decision(S,Q,V,_,Yes), accepts(F,W,Yes), yes(F,W,Q,V).
accepts(F,W,S) :- within(F,S), decision(S,Q,V,No,_), accepts(F,W,No), not yes(F,W,Q,V).
% Implied, but it lets the solver skip a question whose answer no longer matters.
accepts(F,W,S) :- within(F,S), decision(S,_,_,No,Yes), accepts(F,W,No), accepts(F,W,Yes).

% Test
:- root(F), not holds(F,0).

% A model with the fewest worlds has none out of sight. Number them breadth first, which rules out
% most renamings: parent(V,W) says that W is the first world to see V.
seen_by(V,W) :- radius(_), sees(any,W,V), W < V.
seen_by(V,W+1) :- seen_by(V,W), W+1 < V.
parent(V,W) :- seen_by(V,W), not seen_by(V,W-1).
distance(0,0).
distance(V,D+1) :- parent(V,W), distance(W,D), radius(Most), D < Most.
:- radius(_), world(V), not distance(V,_).
:- seen_by(V+1,W), W < V, not seen_by(V,W).

% Display
#show edge/3.
#show label(F,W) : atom(F), holds(F,W).
