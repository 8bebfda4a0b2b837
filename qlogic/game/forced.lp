% One round of the Q-bisimulation game, when the defender's reply is forced.
%
% This applies under the standard rules, once the defender's winning positions among N(w) and N(v)
% have been found to form an equivalence. Then
%   - X loses to contest-x if it splits a class;
%   - P loses to contest-p unless it keeps to classes that N(w) does not meet;
%   - X' loses to too-few if it omits a world in a class of X, to contest-reply if it splits a class,
%     and to too-many if it has a world in no class of X or P.
% One reply is left: the worlds of N(v) in the classes of X and P. The attacker wins if Q rejects it.
%
% Input
%   side(W,V,R)       the attacker may pick the pebble W (1 or 2), the other being V, and relation R
%   class(K,R,N1,N2)  the class K has N1 successors of the first pebble in R, and N2 of the second
%   width(Q,M)        the quantifier Q takes M sets
%   diagram(W,R,M,S)  S is a Venn diagram of width M that whole classes can make at the pebble W
%   size(S,C,N)       the cell C of S has N worlds, if it has any
%   gap(D)            whole classes can have D more successors of the second pebble than of the first
%   accepts(Q,W,R,S)  Q holds at W in R of the diagram S
%   given(K,C)        a move already made has put the class K in the cell C
%
% At width M, each of X, P and X' is M sets. A world's cell says which of them it is in: bit I-1
% stands for the I-th. So at width 1, the cell 1 is the set and the cell 0 is the rest.
#defined side/3. #defined class/4. #defined width/2. #defined diagram/4. #defined size/3.
#defined gap/1. #defined accepts/4. #defined given/2.

% Steps 1 and 2. The attacker picks a pebble, a relation, a quantifier, and the classes of X and P.
1 { attack(W,V,R) : side(W,V,R) } 1.
1 { quantifier(Q) : width(Q,_) } 1.
relation(R) :- attack(_,_,R).
arity(M)    :- quantifier(Q), width(Q,M).
cell(M,0..2**M-1) :- width(_,M).
1 { put(K,C) : cell(M,C) } 1 :- class(K,R,_,_), relation(R), arity(M).
:- given(K,C), not put(K,C).

% Define. count(W,C,N): N successors of W are in the cell C. The second pebble's count is the first's
% plus a surplus, so that classes of equal size on both sides need no search.
% makes(W,S): the cells of S that have worlds hold all of N(W), so the others need no test.
occurs(C,N)    :- size(_,C,N).
occurs(C,0)    :- cell(_,C).
count(1,C,N)   :- occurs(C,N), N = #sum { N1,K : put(K,C), class(K,_,N1,_) }.
surplus(C,D)   :- cell(_,C), gap(D), D = #sum { N2-N1,K : put(K,C), class(K,_,N1,N2) }.
count(2,C,N+D) :- count(1,C,N), surplus(C,D), occurs(C,N+D).
makes(W,S)     :- relation(R), arity(M), diagram(W,R,M,S), count(W,C,N) : size(S,C,N).

% Test. (N(w), X) is in Q, and the forced reply is not.
holds(W) :- relation(R), quantifier(Q), makes(W,S), accepts(Q,W,R,S).
:- attack(W,_,_), not holds(W).
:- attack(_,V,_), holds(V).

% Every gap and diagram that can arise is listed, so each attack has one surplus, count and diagram.
% These say only that, but clingo would try exponentially many attacks to find it out.
uneven :- gap(D), D != 0.
:- uneven, cell(_,C), not 1 { surplus(C,D) } 1.
:- uneven, cell(_,C), W = 1..2, not 1 { count(W,C,N) } 1.
:- uneven, W = 1..2, not 1 { makes(W,S) } 1.
:- uneven, count(2,C,N), N != #sum { N2,K : put(K,C), class(K,_,_,N2) }.

% Classes of the same sizes are interchangeable, so it is enough to try them in order of their cells.
:- class(K,R,N1,N2), class(K+1,R,N1,N2), put(K,C), put(K+1,C'), C > C', not given(K,C).

% Display. The classes of X and P, with their cells.
#show attack/3. #show quantifier/1.
#show class(K,C) : put(K,C), C > 0.
