% With circuit.lp: the circuit's inputs include the edges of a model, whose frame is in a class.
%
% Input: world/1 (0..n-1), relation/1,
%   stands_for(I,R,W,V): the input I says that there is an edge from W to V in the relation R,
%   frame(C) for each condition C of the class,
%   radius(D), if the formula sees only what is D steps or fewer ahead of world 0.
#defined frame/1. #defined radius/1.

% Define
input(I) :- stands_for(I,_,_,_).
edge(R,W,V) :- stands_for(I,R,W,V), holds(I).

% Test
:- frame(serial), relation(R), world(W), not edge(R,W,_).
:- frame(reflexive), relation(R), world(W), not edge(R,W,W).
:- frame(symmetric), edge(R,W,V), not edge(R,V,W).
:- frame(transitive), edge(R,W,V), edge(R,V,U), not edge(R,W,U).
:- frame(euclidean), edge(R,W,V), edge(R,W,U), not edge(R,V,U).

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
