% With circuit.lp: the circuit's inputs include the edges of a model. Unless there is a model with
% fewer worlds, these rules leave a model if there is one.
%
% Input: world/1 (0..n-1),
%   stands_for(I,R,W,V): the input I says that there is an edge from W to V in the relation R,
%   radius(D), if the formula sees only what is D steps or fewer ahead of world 0.
#defined radius/1.

% Define
input(I) :- stands_for(I,_,_,_).
edge(R,W,V) :- stands_for(I,R,W,V), holds(I).

% Test
% Number the worlds breadth first, which rules out most renamings.
% seen_by(V,W): one of the worlds up to W, all before V, sees V.
seen_by(V,W) :- edge(_,W,V), W < V.
seen_by(V,W+1) :- seen_by(V,W), W+1 < V.
:- seen_by(V+1,W), W < V, not seen_by(V,W).

% A model with the fewest worlds has none out of sight: without them it stays in its class, once
% a serial relation's new dead ends get loops.
parent(V,W) :- radius(_), seen_by(V,W), not seen_by(V,W-1).
distance(0,0).
distance(V,D+1) :- parent(V,W), distance(W,D), radius(Most), D < Most.
:- radius(_), world(V), not distance(V,_).
